package design

import (
	"strings"

	"github.com/lipari-deploy/lipari/internal/debian"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// A System is an operating system, such as "debian-13". Its Name is empty if the file does not say.
type System struct {
	Name string
	At   diag.Position
}

func readSystem(n yamlfile.Node) System {
	if !n.Given() {
		return System{}
	}
	text := n.Token()
	release, found := debian.Parse(text)
	if found {
		return System{Name: release.System(), At: n.At}
	}
	if text != "" {
		n.Fail("machines cannot run "+diag.Quote(text), "write "+strings.Join(debian.Systems(), " or "))
	}
	return System{}
}
