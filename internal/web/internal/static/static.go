// Package static holds the styles, scripts and font that the pages use.
package static

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lipari-deploy/lipari/internal/picture"
)

// Prefix starts the path of every file.
const Prefix = "/static/"

var (
	//go:embed files
	files embed.FS
	//go:embed styles
	styles embed.FS
)

type file struct {
	content []byte
	version string
}

// all has the files by name. The styles are joined into one, in the order of their names.
var all = sync.OnceValue(func() map[string]file {
	byName := map[string]file{}
	add := func(name string, content []byte) {
		byName[name] = file{content, fmt.Sprintf("%.6x", sha256.Sum256(content))}
	}
	each(files, func(path string, content []byte) { add(strings.TrimPrefix(path, "files/"), content) })
	sheet := []byte(picture.CSS)
	each(styles, func(_ string, content []byte) { sheet = slices.Concat(sheet, content) })
	add("lipari.css", sheet)
	return byName
})

// each visits embedded files, which cannot fail to be read.
func each(fsys embed.FS, visit func(path string, content []byte)) {
	_ = fs.WalkDir(fsys, ".", func(path string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			content, _ := fsys.ReadFile(path)
			visit(path, content)
		}
		return nil
	})
}

// Path is where a file is served. It changes with the content, so a browser can keep the file.
func Path(name string) string { return Prefix + name + "?v=" + all()[name].version }

// Serve answers a request under Prefix.
func Serve(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimPrefix(r.URL.Path, Prefix)
	f, found := all()[name]
	if !found {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("ETag", `"`+f.version+`"`)
	w.Header().Set("Cache-Control", "max-age=3600")
	if r.URL.Query().Get("v") == f.version {
		w.Header().Set("Cache-Control", "max-age=31536000, immutable")
	}
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(f.content))
}
