package tosca_test

import (
	"archive/zip"
	"encoding/json"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/tosca"
)

func (r rehearsal) export(file string) (path string, secrets []string) {
	r.Helper()
	d, err := r.ReadDesign(file)
	must(r, err)
	data, secrets, err := r.ExportTOSCA(r.Context(), assistant.Request{Design: d, Local: true})
	must(r, err)
	return write(r, "exported.csar", string(data)), secrets
}

func unpack(t *testing.T, archive string) map[string]string {
	t.Helper()
	reader, err := zip.OpenReader(archive)
	must(t, err)
	defer reader.Close()
	return contents(t, reader)
}

func contents(t *testing.T, fsys fs.FS) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, fs.WalkDir(fsys, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = fs.ReadFile(fsys, path)
			files[path] = string(data)
		}
		return err
	}))
	return files
}

const everyKey = `
name: every-key
target:
  east: {aws: {region: us-east-1, subnets: [subnet-1, subnet-2], burstable: false, disk: 50GiB, admin_from: [203.0.113.0/24]}}
  mine: {hosts: [{host: root@one, address: 192.0.2.1, zone: a, cost: 4}, two]}
allow_clear_text: true
inputs:
  who: {default: '007', pattern: '\w+', max: 20}
  shared: {type: secret, generate: true}
services:
  front: {component: varnish, target: east}
  wordpress:
    replicas: 2
    use: {database: galera, files: gluster}
    set:
      title: {template: 'It is {{ .Var.who }}: "yes"'}
      database.user: {template: '{{ printf "%v1" .Var.who }}'}
      admin_email: {env: LIPARI_TEST_EMAIL}
      admin_password: spelt-out-secret
      database.name: 'null'
      database.password: {template: '{{ .Var.shared }}'}
  galera: {replicas: 3, set: {buffer_pool: 200MiB}}
placement:
  apart: [[wordpress, galera]]
  together: [[wordpress, haproxy]]
  rules: ['#wordpress >= 2 * #front']
survive: machine
budget: 900.50
repair: automatic
policy:
  script: |
    - default:
        - workers: "*"
          affinity: ["!default"]
  functions: [{name: report, tag: default, size: 1}]
  properties: [{name: it runs, can: {runs: default}}]
outputs:
  where: '{{ .Use.front.url }}'
workflows:
  flush: [front.purge]
`

const everyEvent = `
name: every-event
services:
  photos: {component: s3-bucket, set: {versioning: true}}
  thumbs:
    component: lambda-function
    on:
      photos: {suffix: .jpg}
      gone: {from: photos, type: removed}
    use: {store: photos, next: audit}
    set: {code: 'exports.handler = async () => 1', store.access: read, memory: 256MiB, environment: [SIZE=64]}
  audit:
    component: lambda-function
    on: {thumbs: {result: failure}}
    set: {code: 'exports.handler = async () => 2'}
`

// The archive is read by an assistant that lacks the design's catalog, and must leave a deployment of
// the design with nothing to do.
func TestAnExportReadsBackToTheSameConfiguration(t *testing.T) {
	t.Setenv("LIPARI_TEST_EMAIL", "a@example.org")
	for _, file := range []string{
		"../../examples/blog.yaml", "../../examples/wordpress-farm.yaml", "../../examples/photos/photos.yaml", "../../examples/notes/notes.yaml",
		"../../examples/shop", write(t, "every-key.yaml", everyKey), write(t, "every-event.yaml", everyEvent),
	} {
		t.Run(filepath.Base(file), func(t *testing.T) {
			r := rehearse(t, "../../examples/photos/catalog")
			archive, secrets := r.export(file)
			if _, err := tosca.Load(t.Context(), archive, tosca.Options{}); err != nil {
				t.Fatalf("it is not valid by itself: %v\n%s", err, unpack(t, archive)["service.yaml"])
			}
			for name, content := range unpack(t, archive) {
				if strings.Contains(content, "spelt-out-secret") {
					t.Errorf("%s holds a secret", name)
				}
			}
			original, err := r.ReadDesign(file)
			must(t, err)
			back, err := r.ReadDesign(archive)
			must(t, err)
			if diff := cmp.Diff(original, back, cmpopts.EquateEmpty(), cmpopts.IgnoreTypes(diag.Position{}),
				cmpopts.IgnoreFields(design.Design{}, "Services", "Inputs", "Bundle", "File", "Source")); diff != "" {
				t.Error(diff)
			}
			if notes := slices.Concat(back.Bundle.Notes, back.Bundle.Obstacles); len(notes) > 0 {
				t.Error(notes)
			}

			var answers []string
			for _, name := range secrets {
				answers = append(answers, "inputs."+name, "spelt-out-secret")
			}
			want, got := r.plan(file), rehearse(t).plan(archive, answers...)
			if diff := cmp.Diff(configuration(t, want), configuration(t, got)); diff != "" {
				t.Error(diff)
			}
			if !testing.Short() {
				r.run(want)
				if steps := r.plan(archive, answers...).Report.Steps; len(steps) > 0 {
					t.Errorf("going over to the archive takes the steps %v", steps)
				}
			}
		})
	}
}

func configuration(t *testing.T, p *assistant.Plan) []string {
	t.Helper()
	all := instancesByMachine(p)
	for _, b := range p.Report.Bindings {
		all = append(all, b.Requirer+" "+b.Port+" "+b.Provider)
	}
	for _, v := range p.Report.Values {
		if !strings.HasPrefix(v.Name, "inputs.") {
			all = append(all, v.Name+"="+v.Value)
		}
	}
	ports, err := json.Marshal(p.Report.PublicPorts)
	must(t, err)
	slices.Sort(all)
	return append(all, string(ports))
}

func TestTheNotesTemplateIsTheNotesDesign(t *testing.T) {
	r := rehearse(t)
	want, got := configuration(t, r.plan("../../examples/notes/notes.yaml")), configuration(t, r.plan("../../examples/notes"))
	isCode := func(line string) bool { return strings.Contains(line, "sha256:") }
	if diff := cmp.Diff(slices.DeleteFunc(want, isCode), slices.DeleteFunc(got, isCode)); diff != "" {
		t.Error(diff)
	}
}

func TestAnEventNeedsASourceAndAFunction(t *testing.T) {
	for nodes, want := range map[string]string{
		"a: {type: lipari.nodes.S3Bucket, requirements: [{triggers: b}]}, b: {type: lipari.nodes.SqsQueue}":                  "lipari.Invocation",
		"a: {type: lipari.nodes.CognitoUserPool}, b: {type: lipari.nodes.LambdaFunction, requirements: [{triggered_by: a}]}": "lipari.capabilities.Events",
	} {
		_, err := rehearse(t).tryPlan(write(t, "bad.yaml", header+"topology_template:\n  node_templates: {"+nodes+"}\n"))
		if err == nil || !strings.Contains(err.Error(), "bad.yaml:3:") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", nodes, err)
		}
	}
}

var update = flag.Bool("update", false, "pack examples/photos.csar again")

func TestThePackedExampleIsItsFolder(t *testing.T) {
	const folder, archive = "../../examples/photos", "../../examples/photos.csar"
	if *update {
		data, err := os.ReadFile(csar(t, folder))
		must(t, err)
		must(t, os.WriteFile(archive, data, 0o644))
	}
	if diff := cmp.Diff(contents(t, os.DirFS(folder)), unpack(t, archive)); diff != "" {
		t.Errorf("run this test with -update:\n%s", diff)
	}
}
