package topology

import (
	"strings"
	"testing"
)

func TestAFrontFindsTheSitesBehindIt(t *testing.T) {
	const a, b = "a: {component: wordpress, domain: a.test}", "b: {component: wordpress, domain: b.test}"
	for services, want := range map[string]string{
		"https: ":                                                           "https>wordpress",
		"https: , varnish: , wordpress: ":                                   "https>varnish varnish>wordpress",
		"https: , nginx-balancer: , wordpress: ":                            "https>nginx-balancer nginx-balancer>wordpress",
		"https: , " + a + ", " + b:                                          "https>a https>b",
		"https: , " + a + ", wordpress: ":                                   "https>wordpress https>a",
		"https: {use: {backend: b}}, " + a + ", " + b:                       "https>b https>a",
		"https: , varnish: {use: {backend: a}}, " + a + ", " + b:            "https>varnish https>b varnish>a",
		"haproxy-balancer: , " + a + ", " + b:                               "haproxy-balancer>a haproxy-balancer>b",
		"haproxy-balancer: , nginx-balancer: {use: {backend: b}}, " + b:     "haproxy-balancer>nginx-balancer nginx-balancer>b",
		"varnish: {use: {backend: a}}, " + a + ", " + b:                     "varnish>a",
		"https: , x: {component: https, use: {backend: b}}, " + a + "," + b: "https>a x>b",
	} {
		resolved, err := resolve(t, "services: {"+services+" }")
		var got []string
		for _, s := range resolved.Services {
			for _, l := range s.Links {
				if l.forwards() {
					got = append(got, s.Name+">"+l.Provider.Name)
				}
			}
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, %v; want %q", services, got, err, want)
		}
	}
	if _, err := resolve(t, "services: {https: , wordpress: , b: {component: wordpress}}"); err == nil || !strings.Contains(err.Error(), "wordpress or b") {
		t.Errorf("two sites without names gave %v", err)
	}
}
