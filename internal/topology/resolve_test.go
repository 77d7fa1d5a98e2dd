package topology

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
)

var builtIn = sync.OnceValues(func() (*knowledgebase.Catalog, error) { return knowledgebase.Load() })

func resolve(t *testing.T, body string) (*Topology, error) {
	t.Helper()
	catalog, err := builtIn()
	if err != nil {
		t.Fatal(err)
	}
	d, err := design.Parse("d.yaml", []byte(body))
	if err != nil {
		t.Fatal(err)
	}
	return Resolve(catalog, d)
}

func TestWhatADesignOmitsIsAdded(t *testing.T) {
	for services, want := range map[string]string{
		"wordpress: {}":                    "wordpress:1 apache:0 mariadb:1",
		"varnish: {}":                      "varnish:1 wordpress:1 apache:0 mariadb:1",
		"wordpress: {}, galera: {}":        "wordpress:1 galera:3 apache:0 haproxy:0",
		"wordpress: {replicas: 2}":         "wordpress:2 apache:0 mariadb:1 nfs-server:1 nfs-client:0",
		"wordpress: {}, gluster: {}":       "wordpress:1 gluster:3 apache:0 mariadb:1 gluster-client:0",
		"wordpress: {}, apache: {}":        "wordpress:1 apache:0 mariadb:1",
		"wordpress: {}, haproxy:, galera:": "wordpress:1 haproxy:0 galera:3 apache:0",
		"wordpress: {use: {database: mariadb}}, db: {component: mariadb}": "wordpress:1 db:1 apache:0",
	} {
		resolved, err := resolve(t, "services: {"+services+" }")
		var got []string
		for _, s := range resolved.Services {
			got = append(got, fmt.Sprintf("%s:%d", s.Name, s.Replicas))
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, %v; want %q", services, got, err, want)
		}
	}
}

func TestAFaultIsNamedWithASuggestion(t *testing.T) {
	for body, want := range map[string]string{
		"services: {wordpres: {}}":                                     `d.yaml:1:12: there is no component "wordpres"; did you mean "wordpress"?`,
		"services: {wordpress: {use: {databse: galera}}}":              `did you mean "database"?`,
		"services: {wordpress: {use: {database: galrea}}}":             `did you mean "galera"?`,
		"services: {wordpress: {use: {database: varnish}}}":            "does not provide mysql",
		"services: {wordpress: {use: {database: haproxy}}}":            "name what stands behind it",
		"services: {wordpress: {}, galera: {}, mariadb: {}}":           "use: {database: galera}",
		"services: {wordpress: {}, haproxy: {}}":                       "no service here needs it",
		"services: {mariadb: {replicas: 2}}":                           "1 at most",
		"services: {mariadb: {state: actve}}":                          `did you mean "active"?`,
		"services: {wordpress: {}, mariadb: {state: installed}}":       `does not serve it in state "installed"`,
		"{services: {wordpress: }, placement: {apart: [apache, mdb]}}": `no service "mdb"`,
	} {
		if _, err := resolve(t, body); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", body, err, want)
		}
	}
}

func TestOnlyTheFrontIsPublicAndSharedPortsCollide(t *testing.T) {
	resolved, err := resolve(t, "services: {varnish: {}}")
	if err != nil {
		t.Fatal(err)
	}
	varnish, wordpress, mariadb := resolved.Service("varnish"), resolved.Service("wordpress"), resolved.Service("mariadb")
	if len(wordpress.PublicPorts()) > 0 || wordpress.Front() != varnish {
		t.Error("wordpress should be reached through varnish alone")
	}
	if !Collides(varnish, wordpress) || Collides(wordpress, mariadb) {
		t.Error("varnish and the web server beside wordpress both take port 80, and mariadb does not")
	}
}
