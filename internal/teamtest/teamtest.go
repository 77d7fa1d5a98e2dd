// Package teamtest leads tests to the PostgreSQL and Temporal servers that "make test-team" starts.
package teamtest

import (
	"crypto/rand"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/postgres"
	"github.com/lipari-deploy/lipari/internal/store"
)

// Running reports whether the servers are.
func Running() bool { return os.Getenv("LIPARI_TEST_POSTGRES") != "" }

func need(t testing.TB) {
	t.Helper()
	if !Running() {
		t.Skip(`needs the servers of "make test-team"`)
	}
}

// Temporal returns that server's address.
func Temporal(t testing.TB) string {
	t.Helper()
	need(t)
	return os.Getenv("LIPARI_TEST_TEMPORAL")
}

// Database returns the URL of a new, empty one. It goes with the server.
func Database(t testing.TB) string {
	t.Helper()
	need(t)
	address, err := url.Parse(os.Getenv("LIPARI_TEST_POSTGRES"))
	if err != nil {
		t.Fatal(err)
	}
	admin, name := Connect(t, address.String()), "test_"+strings.ToLower(rand.Text())
	defer admin.DB.Close()
	if _, err := admin.DB.Exec(`CREATE DATABASE ` + name); err != nil {
		t.Fatal(err)
	}
	address.Path = "/" + name
	return address.String()
}

// Connect returns a connection that is closed when the test ends.
func Connect(t testing.TB, database string) store.Server {
	t.Helper()
	server, err := postgres.Server(database)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { server.DB.Close() })
	return server
}

// CrashPostgres stops the server without a word to its clients, calls a function, and starts it again.
func CrashPostgres(t testing.TB, meanwhile func()) {
	t.Helper()
	need(t)
	control := func(verb string) {
		if output, err := exec.Command(os.Getenv("LIPARI_TEST_POSTGRES_CONTROL"), verb).CombinedOutput(); err != nil {
			t.Errorf("cannot %s PostgreSQL: %v\n%s", verb, err, output)
		}
	}
	control("crash")
	defer control("start")
	meanwhile()
}
