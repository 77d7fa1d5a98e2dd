package topology

import (
	"strings"
	"testing"
)

func TestNamesReachTheFrontAndWhatIsBehindIt(t *testing.T) {
	for body, want := range map[string]map[string]string{
		"{domain: [a.test, b.test], services: [varnish]}":                      {"varnish": "a.test b.test", "wordpress": "a.test b.test"},
		"{services: {varnish: {}, wordpress: {domain: a.test}}}":               {"varnish": "a.test", "wordpress": "a.test"},
		"{domain: a.test, services: {varnish: , wordpress: {domain: b.test}}}": {"varnish": "a.test b.test", "wordpress": "b.test"},
		"{services: [varnish]}": {"varnish": "", "wordpress": ""},
		"{domain: a.test, services: {wordpress: , shop: {component: wordpress, domain: b.test}}}": {"wordpress": "a.test", "shop": "b.test"},
	} {
		resolved, err := resolve(t, body)
		if err != nil {
			t.Fatalf("%s: %v", body, err)
		}
		for service, names := range want {
			if got := strings.Join(resolved.Service(service).Domains(), " "); got != names {
				t.Errorf("%s: %s has the names %q; want %q", body, service, got, names)
			}
		}
	}
}

func TestANameThatLeadsNowhereIsRefused(t *testing.T) {
	for body, want := range map[string]string{
		"{domain: a.test, services: [mariadb]}":                                   "no service on a machine that visitors reach",
		"{services: {wordpress: , mariadb: {domain: a.test}}}":                    "mariadb cannot have a domain",
		"{domain: a.test, services: {wordpress: , shop: {component: wordpress}}}": "could lead to wordpress or shop",
	} {
		if _, err := resolve(t, body); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v; want %q", body, err, want)
		}
	}
}
