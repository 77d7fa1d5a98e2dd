package knowledgebase

import (
	"path"

	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// readUnique reads the paths that are left out of a state's layer.
func readUnique(n yamlfile.Node, cacheable bool) []string {
	if n.Given() && !cacheable {
		n.Fail(`only a cacheable state can have "unique"`, `add "cacheable: true", or remove this`)
	}
	var paths []string
	for _, item := range n.Items() {
		cleaned := path.Clean(item.Token())
		if !path.IsAbs(cleaned) || cleaned == "/" {
			item.Fail("a unique file or folder must be an absolute path", `write one such as /etc/shop/secret`)
		}
		paths = append(paths, cleaned)
	}
	return paths
}
