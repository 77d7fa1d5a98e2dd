package tosca_test

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lipari-deploy/lipari/internal/bundle"
)

const withProfile = header + "imports: [lipari-profile.yaml]\n"

func TestASecretInputIsTakenAndHiddenHoweverItIsDeclared(t *testing.T) {
	for _, c := range []struct{ name, declared, path, answer string }{
		{"optional", "{type: string, required: false}", "db_password", "hush-hush"},
		{"empty by default", "{type: string, default: ''}", "db_password", "hush-hush"},
		{"credential", "{type: tosca.datatypes.Credential}", "[db_password, token]", "{user: me, token: hush-hush}"},
	} {
		t.Run(c.name, func(t *testing.T) {
			template := func(nodes string) string {
				return write(t, "told.yaml", withProfile+fmt.Sprintf(`
topology_template:
  inputs: {db_password: %s}
  outputs: {echo: {value: &secret {get_input: %s}}}
  node_templates:
`, c.declared, c.path)+nodes, "run.sh", "true")
			}
			r := rehearse(t)
			scripted := template(`
    vm: {type: tosca.nodes.Compute, interfaces: {Standard: {operations: {create: {implementation: run.sh, inputs: {pw: *secret}}}}}}`)
			listed := template(`
    f: {type: lipari.nodes.LambdaFunction, properties: {code: 'exports.handler = () => 1', environment: [{concat: ['PW=', *secret]}]}}`)
			other, p := r.plan(listed, "inputs.db_password", c.answer), r.plan(scripted, "inputs.db_password", c.answer)
			r.run(p)
			status, err := r.Status(t.Context(), "told")
			must(t, err)
			shown, err := json.Marshal([]any{status, p.Report, other.Report})
			if must(t, err); strings.Contains(string(shown), "hush") {
				t.Errorf("the secret is shown in %s", shown)
			}
			if c.name == "credential" {
				holds(t, string(shown), "would be shown here")
			} else if echo, err := r.Secret(t.Context(), "told", "outputs.echo"); echo != c.answer {
				t.Errorf("the output is %q, %v", echo, err)
			}
		})
	}
}

func TestAnExportKeepsOddNamesAndHidesASecretWrittenAsATemplate(t *testing.T) {
	r := rehearse(t)
	file := write(t, "odd.yaml", `
name: odd--names
inputs: {the__title: {default: x}}
services:
  blog--one:
    component: wordpress
    set:
      title: {template: '{{ printf "%v!" .Var.the__title }}'}
      admin_email: a@example.org
      admin_password: {template: 'spelt-out-{{ .Deployment }}'}
`)
	archive, secrets := r.export(file)
	if text := unpack(t, archive)["service.yaml"]; len(secrets) != 1 || strings.Contains(text, "spelt-out") {
		t.Fatalf("the secrets are %v, in\n%s", secrets, text)
	}
	back := r.plan(archive, "inputs."+secrets[0], "spelt-out-odd--names")
	if diff := cmp.Diff(configuration(t, r.plan(file)), configuration(t, back)); diff != "" {
		t.Error(diff)
	}
}

func TestCodePastTheLimitOfAComponentReadsBackFromAnExport(t *testing.T) {
	if testing.Short() {
		t.Skip("packs 17 MiB")
	}
	noise := make([]byte, 17<<20)
	_, _ = rand.Read(noise) // It never fails.
	r := rehearse(t)
	archive, _ := r.export(write(t, "big.yaml", "services: {lambda-function: {set: {code: ./code}}}", "code/index.js", string(noise)))
	back, err := r.ReadDesign(archive)
	if must(t, err); len(back.Bundle.Obstacles) > 0 {
		t.Error(back.Bundle.Obstacles)
	}
}

func TestASitesFolderMayBeLargeAndGivesAwayNothingBesideIt(t *testing.T) {
	files := []string{"site.yaml", withProfile + `
topology_template:
  node_templates:
    site: {type: lipari.nodes.S3Website, artifacts: {content: {type: lipari.artifacts.Files, file: pages}}}
`, "private.txt", "private", "pages/.git/config", "private"}
	for i := range 1001 {
		files = append(files, fmt.Sprintf("pages/%d.html", i), "page")
	}
	r, file := rehearse(t), write(t, files...)
	must(t, os.Symlink("0.html", filepath.Join(filepath.Dir(file), "pages/index.html")))
	d, err := r.ReadDesign(file)
	if must(t, err); len(d.Bundle.Obstacles) > 0 || len(d.Bundle.Archives) != 1 {
		t.Fatal(d.Bundle.Obstacles)
	}
	for _, archive := range d.Bundle.Archives {
		if pages, err := bundle.Unpack(archive); len(pages) != 1002 {
			t.Errorf("the site has %d files: %v", len(pages), err)
		}
	}

	must(t, os.Symlink("../private.txt", filepath.Join(filepath.Dir(file), "pages/leak.txt")))
	d, err = r.ReadDesign(file)
	must(t, err)
	holds(t, fmt.Sprint(d.Bundle.Obstacles), `"leak.txt" leads nowhere, or out of the artifact`)
}
