package api_test

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/lipari-deploy/lipari/internal/cli"
)

// TestMain puts the command on the PATH. It is outside the package, which the command imports.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"lipari": func() { os.Exit(cli.Main(os.Args[1:])) }})
}
