// Package formats shows that the cost of reading each format grows in step with the file.
package formats

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/policy"
	"github.com/lipari-deploy/lipari/internal/pricetable"
	"github.com/lipari-deploy/lipari/internal/provider/openstack"
	"github.com/lipari-deploy/lipari/internal/tosca"
)

// A format's file is its head, then its item once for each number, then its foot.
type format struct {
	name, file       string
	head, item, foot string
	// usual is the number of items in a large file that people really write.
	usual int
	read  func(ctx context.Context, path string) error
}

var formats = []format{
	{
		name: "design", file: "site.yaml", usual: 200, head: "services:\n",
		item: "  site#:\n    component: wordpress\n    set: {title: Site #, upload_limit: 2 GB, admin_password: 007#}\n",
		read: func(_ context.Context, path string) error { _, err := design.Read(path); return err },
	},
	{
		name: "component", file: "large/component.yaml", usual: 100, head: "states:\n  - name: active\n    enter:\n",
		item: "      - {directory: '/srv/{{ .Var.folder }}/#', mode: '0750'}\n", foot: "variables: {folder: {default: data}}\n",
		read: func(_ context.Context, path string) error {
			_, err := knowledgebase.LoadFS(os.DirFS(filepath.Dir(filepath.Dir(path))))
			return err
		},
	},
	{
		name: "scenario", file: "scenario.yaml", usual: 500, head: "functions: [{name: f, tag: t}]\nproperties: [{name: p, can: {runs: t}}]\nworkers:\n",
		item: "  - {name: worker#, capacity: 4, labels: [rack#]}\n",
		read: func(_ context.Context, path string) error {
			data, unread := os.ReadFile(path)
			_, err := policy.ParseScenario(path, data)
			return errors.Join(unread, err)
		},
	},
	{
		name: "template", file: "service.yaml", usual: 100,
		head: "tosca_definitions_version: tosca_simple_yaml_1_3\ntopology_template:\n  node_templates:\n",
		item: "    host#: {type: tosca.nodes.Compute}\n    program#: {type: tosca.nodes.SoftwareComponent, requirements: [{host: host#}]}\n",
		read: func(ctx context.Context, path string) error {
			_, err := tosca.Load(ctx, path, tosca.Options{})
			return err
		},
	},
	{
		name: "prices", file: "prices.csv", usual: 800, head: "flavor;monthly\n", item: "m#.large;12,50\n",
		read: func(_ context.Context, path string) error { _, err := pricetable.Read(path); return err },
	},
	{
		name: "clouds", file: "clouds.yaml", usual: 50, head: "clouds:\n",
		item: "  cloud#:\n    auth: {auth_url: 'http://127.0.0.1:1/v3', username: demo, password: no, project_id: '#', user_domain_name: Default}\n",
		read: func(ctx context.Context, _ string) error {
			if found := openstack.New(openstack.Options{Cloud: "cloud1"}).Diagnose(ctx)[0]; !found.OK {
				return errors.New(found.Detail)
			}
			return nil
		},
	},
}

// reader writes the file with so many items, and returns a function that reads it.
func (f format) reader(t testing.TB, items int) func() {
	var text strings.Builder
	for i := range items {
		text.WriteString(strings.ReplaceAll(f.item, "#", fmt.Sprint(i)))
	}
	path := filepath.Join(t.TempDir(), f.file)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(f.head+text.String()+f.foot), 0o600)); err != nil {
		t.Fatal(err)
	}
	t.Setenv("OS_CLIENT_CONFIG_FILE", path)
	return func() {
		if err := f.read(t.Context(), path); err != nil {
			t.Fatalf("%s: %.300v", f.name, err)
		}
	}
}

func allocated(read func()) float64 {
	var before, after runtime.MemStats
	read() // what is made once does not count
	runtime.ReadMemStats(&before)
	read()
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc)
}

func TestTenTimesTheFileTakesAboutTenTimesTheMemory(t *testing.T) {
	for _, f := range formats {
		usual, large := allocated(f.reader(t, f.usual)), allocated(f.reader(t, 10*f.usual))
		if large > 15*usual {
			t.Errorf("%s: %.0f bytes became %.0f", f.name, usual, large)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	for _, f := range formats {
		for _, items := range []int{f.usual, 10 * f.usual} {
			b.Run(fmt.Sprintf("%s/%d", f.name, items), func(b *testing.B) {
				read := f.reader(b, items)
				for b.Loop() {
					read()
				}
			})
		}
	}
}
