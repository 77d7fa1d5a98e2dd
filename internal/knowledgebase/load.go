package knowledgebase

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/lipari-deploy/lipari/internal/diag"
)

//go:embed all:catalog
var embedded embed.FS

// Load returns the built-in catalog with the components of each dir added, a later one replacing
// any of the same name. A dir is a folder of component folders, or the folder of one component.
// The error is a diag.List of all the problems.
func Load(dirs ...string) (*Catalog, error) {
	return newLoader(dirs).finish(true)
}

func newLoader(dirs []string) *loader {
	l := &loader{readers: map[string]*reader{}}
	l.addAll(embedded, "catalog")
	for _, dir := range dirs {
		l.addDir(dir)
	}
	return l
}

// LoadFS returns a catalog of only the component folders at the top of fsys. As these may be a
// part of a larger catalog, a requirement need have no provider among them, and loses its Default
// if that is not among them. Nor need the adapter that a port names be there.
func LoadFS(fsys fs.FS) (*Catalog, error) {
	l := loader{readers: map[string]*reader{}}
	l.addAll(fsys, ".")
	return l.finish(false)
}

type loader struct {
	readers map[string]*reader
	// others are components that were loaded before.
	others   []*Component
	problems diag.List
}

func (l *loader) addAll(fsys fs.FS, dir string) {
	catalog, err := fs.Sub(fsys, dir)
	if err != nil {
		l.failToRead(dir, err)
		return
	}
	for _, name := range l.componentFolders(fsys, dir, dir) {
		path := strings.TrimPrefix(dir+"/"+name, "./")
		if sub, err := fs.Sub(fsys, path); err != nil {
			l.failToRead(path, err)
		} else {
			l.add(name, &folder{path: path, fsys: sub, catalog: catalog})
		}
	}
}

func (l *loader) addDir(dir string) {
	if filepath.Base(dir) == componentFile {
		dir = filepath.Dir(dir)
	}
	if dir != "" && isComponent(os.DirFS(dir), ".") {
		l.addFolder(dir)
		return
	}
	before := len(l.problems)
	folders := l.componentFolders(os.DirFS(dir), ".", dir)
	if len(folders) == 0 && len(l.problems) == before {
		l.problems.Add(diag.Position{File: dir}, "there is no component here", "name a folder that holds "+componentFile+", or a folder of such folders")
	}
	for _, name := range folders {
		l.addFolder(filepath.Join(dir, name))
	}
}

// addFolder reads through an os.Root, so that no symbolic link leads out of the folder.
func (l *loader) addFolder(dir string) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		l.failToRead(dir, err)
		return
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		l.failToRead(dir, err)
		return
	}
	defer root.Close()
	f := &folder{path: dir, fsys: root.FS()}
	if shared, err := os.OpenRoot(filepath.Join(filepath.Dir(absolute), sharedFolder)); err == nil {
		defer shared.Close()
		f.catalog = sharedOnly{shared.FS()}
	}
	l.add(filepath.Base(absolute), f)
}

// sharedOnly stands for a catalog's folder, given the shared folder in it.
type sharedOnly struct{ shared fs.FS }

func (s sharedOnly) Open(name string) (fs.File, error) { return s.shared.Open(withinShared(name)) }

func (s sharedOnly) Stat(name string) (fs.FileInfo, error) {
	return fs.Stat(s.shared, withinShared(name))
}

func withinShared(name string) string {
	if name == sharedFolder {
		return "."
	}
	return strings.TrimPrefix(name, sharedFolder+"/")
}

func (l *loader) add(name string, f *folder) {
	name = strings.ToLower(name)
	l.readers[name] = readComponent(name, f)
}

func (l *loader) componentFolders(fsys fs.FS, dir, shown string) []string {
	entries, err := fs.ReadDir(fsys, dir)
	if err != nil {
		l.failToRead(shown, err)
	}
	var folders []string
	for _, entry := range entries {
		if !isHidden(entry.Name()) && isComponent(fsys, strings.TrimPrefix(dir+"/"+entry.Name(), "./")) {
			folders = append(folders, entry.Name())
		}
	}
	if len(folders) > maxComponents {
		l.problems.Add(diag.Position{File: shown}, fmt.Sprintf("there are more components than the limit of %d", maxComponents), "split the folder")
		return nil
	}
	return folders
}

// isComponent also holds of a folder that cannot be read or whose component file is misnamed, so
// that these are reported and not passed over.
func isComponent(fsys fs.FS, dir string) bool {
	entries, err := fs.ReadDir(fsys, dir)
	return errors.Is(err, fs.ErrPermission) || slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		name := strings.ToLower(entry.Name())
		return strings.HasPrefix(name, componentFile) || strings.HasPrefix(name, "component.yml")
	})
}

func (l *loader) failToRead(dir string, err error) {
	l.problems.Add(diag.Position{File: dir}, "cannot read the folder: "+cause(err), "check its path and permissions")
}

// finish checks the components against each other. Whole says that no other component exists.
func (l *loader) finish(whole bool) (*Catalog, error) {
	components := l.others
	for r := range maps.Values(l.readers) {
		components = append(components, r.component)
		// What seems to be missing may be in a component that could not be read.
		whole = whole && r.file != nil
	}
	whole = whole && len(l.problems) == 0
	catalog := newCatalog(components)
	for _, r := range l.readers {
		if r.file != nil {
			r.link(catalog, whole)
			l.problems = append(l.problems, r.file.Problems...)
		}
		l.problems = append(l.problems, r.folder.problems...)
	}
	if err := l.problems.Err(); err != nil {
		return nil, err
	}
	return catalog, nil
}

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
