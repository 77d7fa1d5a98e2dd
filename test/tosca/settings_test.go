package tosca_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/sshlink"
)

const productionKeys = `
name: production
target: simulated
system: debian-13
domain: [example.com, www.example.com]
dns: {provider: manual, wait: 1h}
protect: true
services:
  https: {}
  wordpress: {volume: 5GiB}
  mediawiki: {domain: wiki.example.com, system: debian-12}
  mariadb: {volume: 20GiB, resources: {memory: 2GiB}}
  varnish: {use: {backend: wordpress}, snippets: {vcl: "sub vcl_deliver {\n  set resp.http.A = \"b\";\n}\n"}}
alerts: {webhook: 'https://hooks.example.com/spelt-out-secret', mail: [ops@example.com], smtp_host: smtp.example.com}
backups: {to: s3://kept/blog, every: 6h, access_key: name, secret_key: {env: LIPARI_TEST_SECRET}}
`

func TestAnExportKeepsTheKeysOfProduction(t *testing.T) {
	_, key, err := sshlink.NewKey()
	must(t, err)
	t.Setenv("LIPARI_TEST_SECRET", "spelt-out-secret")
	r, file := rehearse(t), write(t, "production.yaml", productionKeys+"colleagues: {ops: "+key+"}\n")
	archive, _ := r.export(file)
	if text := unpack(t, archive)["service.yaml"]; strings.Contains(text, "spelt-out-secret") {
		t.Errorf("the template holds a secret:\n%s", text)
	}
	r.run(r.plan(file))
	if back := r.plan(archive, "alerts.webhook", "https://hooks.example.com/spelt-out-secret").Report; len(back.Steps) > 0 {
		t.Errorf("going over to the archive takes the steps %v", back.Steps)
	} else if slices.ContainsFunc(back.Changes, func(c report.Change) bool { return c.Kind != "component" && c.Name != "alerts" }) { // whose secret is now an answer
		t.Errorf("going over to the archive changes %v", back.Changes)
	}
	again, _ := r.export(archive)
	if diff := cmp.Diff(unpack(t, archive)["service.yaml"], unpack(t, again)["service.yaml"]); diff != "" {
		t.Error(diff)
	}

	secret := write(t, "secret", "spelt-out-secret")
	d, err := r.ReadDesign(write(t, "file.yaml", strings.Replace(productionKeys, "{env: LIPARI_TEST_SECRET}", "{file: "+secret+"}", 1)))
	must(t, err)
	if _, _, err := r.ExportTOSCA(t.Context(), assistant.Request{Design: d, Local: true}); err == nil || !strings.Contains(err.Error(), "cannot export backups.secret_key") {
		t.Errorf("a secret from a file gives %v", err)
	}
}

func TestThePolicyOfSettingsRefusesWhatItWouldNotApply(t *testing.T) {
	for text, want := range map[string]string{
		"services: {redis: {replicas: 2}}":                    "belongs elsewhere",
		"services: {other: {volume: 1GiB}}":                   `no service "other"`,
		`services: [redis]\nalerts: {webhook: {file: a.txt}}`: "cannot read a file",
	} {
		_, err := rehearse(t).ReadDesign(write(t, "service.yaml", `tosca_definitions_version: tosca_simple_yaml_1_3
metadata: {template_name: kept}
imports: [lipari-profile.yaml]
topology_template:
  node_templates: {redis: {type: lipari.nodes.Redis}}
  policies: [{settings: {type: lipari.policies.Settings, properties: {text: "`+text+`"}}}]
`))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", text, err)
		}
	}
}
