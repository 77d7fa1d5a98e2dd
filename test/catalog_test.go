package test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

// A component's folder must stand alone, so that it can be copied and changed. Some files are
// therefore in two, and a fix to one must reach the other.
func TestFilesThatComponentsShareStayAlike(t *testing.T) {
	for pair, files := range map[[2]string][]string{
		{"mariadb", "galera"}:            {"sql.sh"},
		{"nfs-client", "gluster-client"}: {"handover.sh", "writable.sh"},
	} {
		for _, file := range files {
			var texts [2][]byte
			for i, component := range pair {
				var err error
				texts[i], err = os.ReadFile(filepath.Join("..", "knowledgebase", "catalog", component, file))
				must(t, err)
			}
			if !bytes.Equal(texts[0], texts[1]) {
				t.Errorf("%s differs between %s and %s", file, pair[0], pair[1])
			}
		}
	}
}
