package design

import (
	"strings"
	"testing"
)

func TestDNSIsTakenAsPeopleTypeIt(t *testing.T) {
	for typed, want := range map[string]string{
		"Manual":                            "manual",
		"{provider: none}":                  "none",
		"{replace: yes}":                    "{provider: route53, replace: true}",
		"{provider: manual, replace: no}":   "manual",
		"{zone: /hostedzone/Z01ab}":         "{provider: route53, zone: Z01AB}",
		"{wait: 2 hours}":                   "{wait: 2h0m0s}",
		"{wait: 30 min}":                    "{wait: 30m0s}",
		"{wait: no}":                        "{wait: 0s}",
		"{wait: 0}":                         "{wait: 0s}",
		"{name_servers: 192.0.2.53}":        "{name_servers: ['192.0.2.53:53']}",
		"{name_servers: ['2001:db8::53']}":  "{name_servers: ['[2001:db8::53]:53']}",
		"{name_servers: ['127.0.0.1:535']}": "{name_servers: ['127.0.0.1:535']}",
	} {
		d, err := Parse("d.yaml", []byte("dns: "+typed+"\nservices: [a]"))
		if err == nil {
			d, err = Parse("d.yaml", d.Marshal())
		}
		if err != nil {
			t.Errorf("%s: %v", typed, err)
		} else if written := string(d.Marshal()); !strings.Contains(written, "\ndns: "+want+"\n") {
			t.Errorf("%s gave\n%swant %s", typed, written, want)
		}
	}
}

func TestFaultyDNSIsRefusedWithTheCause(t *testing.T) {
	for typed, want := range map[string]string{
		"cloudflare":                        "d.yaml:1:6",
		"[manual]":                          "d.yaml:1:6",
		"{wait: 30}":                        "with a unit",
		"{wait: 48h}":                       "at most 24h",
		"{wiat: 1m}":                        `"wait"`,
		"{zone: example.com}":               "not the id of a hosted zone",
		"{provider: manual, replace: true}": "is for Route 53",
		"{name_servers: ns1.example.com}":   "write an IP address",
	} {
		if _, err := Parse("d.yaml", []byte("dns: "+typed+"\nservices: [a]")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v; want %q", typed, err, want)
		}
	}
}
