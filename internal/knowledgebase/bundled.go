package knowledgebase

import (
	"slices"
	"strings"
	"testing/fstest"

	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// With returns the catalog with further components, given as files by COMPONENT/PATH. Each replaces
// any of the same name. The error is a diag.List.
func (c *Catalog) With(files map[string][]byte) (*Catalog, error) {
	if len(files) == 0 {
		return c, nil
	}
	folders := map[string]fstest.MapFS{}
	for path, content := range files {
		name, rest, _ := strings.Cut(path, "/")
		if folders[name] == nil {
			folders[name] = fstest.MapFS{}
		}
		folders[name][rest] = &fstest.MapFile{Data: content}
	}
	l := loader{readers: map[string]*reader{}}
	for name, fsys := range folders {
		l.add(name, &folder{path: name, fsys: fsys})
	}
	l.others = slices.DeleteFunc(c.Components(), func(other *Component) bool { return l.readers[other.Name] != nil })
	return l.finish(false)
}

// ReadVariables reads a map of variables as a component has them, for another file that has some.
func ReadVariables(n yamlfile.Node) []Variable {
	var variables []Variable
	for _, entry := range n.Entries() {
		variables = append(variables, readVariable(entry, true))
	}
	return variables
}
