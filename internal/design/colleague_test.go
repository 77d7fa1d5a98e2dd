package design_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/sshlink"
)

func TestColleaguesAndAlerts(t *testing.T) {
	private, key, err := sshlink.NewKey()
	if err != nil {
		t.Fatal(err)
	}
	parse := func(text string) (*design.Design, error) {
		return design.Parse("site.yaml", []byte("services: [a]\n"+strings.ReplaceAll(text, "$KEY", key)))
	}
	d, err := parse("colleagues:\n  Ops: $KEY ops@laptop\nalerts: {mail: [a@example.com, b@example.com], smtp_host: relay, webhook: {env: HOOK}}")
	if err != nil || !reflect.DeepEqual(d.Colleagues, []design.Colleague{{Name: "ops", Keys: []string{key}}}) {
		t.Fatalf("read %+v, %v", d, err)
	}
	if again, err := design.Parse("site.yaml", d.Marshal()); err != nil || string(again.Marshal()) != string(d.Marshal()) || len(again.Alerts) != 3 {
		t.Errorf("written and read again, it is %+v, %v", again, err)
	}
	for text, want := range map[string]string{
		"colleagues: [$KEY]":                  "needs a name",
		"colleagues: {root: $KEY}":            "keep the name",
		"colleagues: {'a b': $KEY}":           "cannot be the name of an account",
		"colleagues: {ops: $KEY, dev: $KEY}":  "also the key of ops",
		"colleagues: {ops: 'no-pty $KEY'}":    "cannot have options",
		"colleagues: {ops: ssh-ed25519 AAAA}": "not a public SSH key",
		"alerts: {mail: a@example.com}":       `needs "smtp_host"`,
		"alerts: {smtp_host: relay}":          "no one is to get any",
		"alerts: {webhok: x}":                 `did you mean "webhook"`,
		"colleagues:\n  ops: |\n    " + strings.ReplaceAll(string(private), "\n", "\n    "): "this is a private key",
	} {
		if _, err := parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %q", text, err, want)
		}
	}
}
