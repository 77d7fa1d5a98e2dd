package knowledgebase

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/lazy"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// A spelling is the form that one kind of name has.
type spelling struct {
	pattern  func() *regexp.Regexp
	rule     string
	keepCase bool
}

var (
	// A component's name is also the default name of its service.
	componentName = spelling{lazy.Regexp(`^[a-z][a-z0-9-]{0,31}$`), `use at most 32 letters, digits and "-", starting with a letter`, false}
	plainName     = spelling{lazy.Regexp(`^[a-z][a-z0-9_-]*$`), `use letters, digits, "-" and "_", starting with a letter`, false}
	valueName     = spelling{lazy.Regexp(`^[a-z][a-z0-9_]*$`), `use letters, digits and "_", starting with a letter`, false}
	systemName    = spelling{lazy.Regexp(`^[a-z]+-[a-z0-9.]+$`), "write a system and its release, such as " + defaultSystem, false}
	packageName   = spelling{lazy.Regexp(`^[a-z0-9][a-z0-9+.-]+$`), "write a list of package names, such as [curl, rsync]", false}
	envName       = spelling{lazy.Regexp(`^[A-Za-z_][A-Za-z0-9_]*$`), `use letters, digits and "_", not starting with a digit`, true}
)

func (s spelling) read(n yamlfile.Node) string {
	name := n.Token()
	if !s.keepCase {
		name = strings.ToLower(name)
	}
	if name != "" && !s.pattern().MatchString(name) {
		n.Fail("cannot use "+diag.Quote(name)+" as a name here", s.rule)
	}
	return name
}

func (s spelling) readAll(n yamlfile.Node) []string {
	var list []string
	for _, item := range n.Items() {
		if name := s.read(item); name != "" && !slices.Contains(list, name) {
			list = append(list, name)
		}
	}
	return list
}

// readReference returns the name in a node, or "" if it is not that of a known thing of its kind.
func readReference(n yamlfile.Node, kind string, known []string) string {
	name := n.Name()
	if name != "" && !slices.Contains(known, name) {
		n.Fail(fmt.Sprintf("unknown %s %s", kind, diag.Quote(name)), suggest(name, known, "define it, or remove this"))
		return ""
	}
	return name
}

func readReferences(n yamlfile.Node, kind string, known []string) []string {
	var list []string
	for _, item := range n.Items() {
		if name := readReference(item, kind, known); name != "" && !slices.Contains(list, name) {
			list = append(list, name)
		}
	}
	return list
}

func suggest(got string, known []string, otherwise string) string {
	return cmp.Or(diag.Suggest(got, known), otherwise)
}

func prose(n yamlfile.Node) string {
	return strings.TrimSpace(n.Text())
}
