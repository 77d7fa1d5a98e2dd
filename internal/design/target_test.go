package design

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/lipari-deploy/lipari/internal/diag"
)

func TestTargetsRulesAndBudgetsSurviveBeingWritten(t *testing.T) {
	for _, text := range []string{
		"target: {local: {transport: xmpp}}",
		"target: aws",
		"target: {AWS: {region: eu-west-1, subnets: [a, b], burstable: yes, admin_from: 203.0.113.7}}",
		"target: {openstack: {access: jump, jump_host: me@gate, image: Debian 12}}",
		"target: {hosts: [web1, {host: 'ssh://me@db1:2222', address: 192.0.2.1, zone: A, cost: 12.5}]}",
		"target: {eu: {aws: {region: r}}, lab: openstack, hosts: [a]}\nallow_clear_text: true\nrepair: automatic",
		"target: {only: simulated}",
		"budget: 99.5\nsurvive: zone\nplacement: {rules: ['#a >= 1', 'true']}",
	} {
		first, err := Parse("d.yaml", []byte("services: {a: {}}\n"+text))
		if err != nil {
			t.Errorf("%s: %v", text, err)
			continue
		}
		second, err := Parse("d.yaml", first.Marshal())
		if diff := cmp.Diff(first, second, cmpopts.IgnoreTypes(diag.Position{}), cmpopts.IgnoreFields(Design{}, "Source")); err != nil || diff != "" {
			t.Errorf("%s: %v %s", text, err, diff)
		}
	}
}

func TestABadTargetRuleOrBudgetIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"target: {asw: {region: x}}":              `did you mean "aws"?`,
		"target: {aws: {regoin: x}}":              `did you mean "region"?`,
		"target: {aws: {admin_from: [10.0.0/8]}}": "not an IPv4 address",
		"target: {hosts: [-oProxyCommand=x]}":     "not a host as ssh takes one",
		"target: {hosts: [a, a]}":                 "listed twice",
		"target: hosts":                           "names no hosts",
		"target: {local: {}, aws: {}}":            "no route",
		"target: {simulated: {}, aws: {}}":        "cannot work with real ones",
		"budget: -5":                              "a budget must be from",
		"survive: zones":                          `did you mean "zone"?`,
		"placement:\n  rules:\n    - #a >= 1":     "put the rule in quotes",
		"placement:\n  rules: #a >= 1":            "put the rule in quotes",
		"  b: {target: moon}":                     `no target "moon"`,
	} {
		if _, err := Parse("d.yaml", []byte("services:\n  a: {}\n"+text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
