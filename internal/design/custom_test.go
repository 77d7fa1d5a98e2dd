package design

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestACustomTargetKeepsItsSettingsWhenWritten(t *testing.T) {
	for text, want := range map[string]Target{
		"custom-acme":        {Kind: "custom-acme"},
		"{lab: custom-acme}": {Kind: "custom-acme", Name: "lab"},
		"{custom-acme: {local: yes, Racks: [a, b], burstable: 'x: y', transport: xmpp}}": {
			Kind: "custom-acme", Transport: "xmpp", Settings: map[string]string{"local": "yes", "racks": "a,b", "burstable": "x: y"},
		},
		"{lab: {custom-acme: {admin_from: [192.0.2.1, 198.51.100.0/24]}}}": {
			Kind: "custom-acme", Name: "lab", Settings: map[string]string{"admin_from": "192.0.2.1/32,198.51.100.0/24"},
		},
	} {
		source := []byte("services: {a: {}}\ntarget: " + text)
		for range 2 {
			d, err := Parse("d.yaml", source)
			if err != nil {
				t.Fatalf("%s: %v", source, err)
			}
			if diff := cmp.Diff([]Target{want}, d.AllTargets(), cmpopts.IgnoreFields(Target{}, "At")); diff != "" {
				t.Errorf("%s: %s", source, diff)
			}
			source = d.Marshal()
		}
	}
}

func TestABadCustomTargetIsRefused(t *testing.T) {
	for _, text := range []string{"custom-", "'custom-a b'", "{custom-acme: {rack: {a: b}}}", "{custom-acme: {admin_from: nowhere}}"} {
		if _, err := Parse("d.yaml", []byte("services: {a: {}}\ntarget: "+text)); err == nil {
			t.Errorf("%s was taken", text)
		}
	}
}
