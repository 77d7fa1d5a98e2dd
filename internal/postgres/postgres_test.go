package postgres

import (
	"strings"
	"testing"
)

func TestAPasswordAppearsInNoNameOrError(t *testing.T) {
	for _, url := range []string{
		"postgres://ann:swordfish@localhost:port/db", "postgres://ann:sword/fish@localhost/db", "postgres://ann:sword%fish@localhost/db",
		"postgres://localhost/db?password=swordfish&sslmode=perhaps", "postgres://localhost:port/db?password=swordfish",
		"host=localhost password=swordfish", "mysql://ann:swordfish@localhost/db",
	} {
		if _, err := Server(url); err == nil || strings.Contains(err.Error(), "fish") {
			t.Errorf("%s: %v", url, err)
		}
	}
	server, err := Server("postgresql://ann:swordfish@localhost:6432/state")
	if err != nil || server.Name != "localhost:6432/state" {
		t.Errorf("got %q, %v", server.Name, err)
	}
}
