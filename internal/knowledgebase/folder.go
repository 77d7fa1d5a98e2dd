package knowledgebase

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/units"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

const (
	componentFile = "component.yaml"
	// sharedFolder, beside the components of a catalog, holds files that several of them name.
	sharedFolder = "shared"

	maxComponents = 1000 // in one catalog folder
	maxFiles      = 1000 // in one component, folders included
	maxFolderSize = 16 << 20
)

// A folder holds the files of one component.
type folder struct {
	// path is the folder as messages show it.
	path string
	fsys fs.FS
	// catalog is the folder that holds this one, or nil. Only what is under sharedFolder is read from it.
	catalog  fs.FS
	files    map[string][]byte
	size     int
	problems diag.List
}

// isHidden is true of what version control and editors leave behind. Such a file is part of a
// component only if an action names it.
func isHidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasSuffix(name, "~")
}

func cause(err error) string {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err.Error()
	}
	return err.Error()
}

// holder returns where a file is: in the component's folder, or failing that among the shared ones.
func (f *folder) holder(name string) (fsys fs.FS, shared bool) {
	if f.catalog == nil || !strings.HasPrefix(name, sharedFolder+"/") {
		return f.fsys, false
	}
	if _, err := fs.Stat(f.fsys, name); err == nil {
		return f.fsys, false
	}
	return f.catalog, true
}

func (f *folder) shown(name string) string {
	if _, shared := f.holder(name); shared {
		return filepath.Join(f.path, "..", filepath.FromSlash(name))
	}
	return filepath.Join(f.path, filepath.FromSlash(name))
}

func (f *folder) record(err error) {
	if problems, ok := errors.AsType[diag.List](err); ok {
		f.problems = append(f.problems, problems...)
	} else if err != nil {
		f.problems.Add(diag.Position{File: f.path}, "cannot read the folder: "+cause(err), "check its permissions")
	}
}

// readAll tells whether it could read every file that is not hidden.
func (f *folder) readAll() bool {
	f.files = map[string][]byte{}
	seen := 0
	f.record(fs.WalkDir(f.fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case isHidden(entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case isHidden(entry.Name()):
			return nil
		}
		if seen++; seen > maxFiles {
			return f.pastLimit(fmt.Sprintf("%d files", maxFiles))
		}
		if entry.IsDir() {
			return nil
		}
		return f.read(name)
	}))
	return len(f.problems) == 0
}

func (f *folder) pastLimit(limit string) error {
	return diag.Error(diag.Position{File: f.path}, "the component is past the limit of "+limit, "keep in its folder only what it uses")
}

func (f *folder) read(name string) error {
	refuse := func(why string) error {
		return diag.Error(diag.Position{File: f.shown(name)}, "cannot read the file: "+why, "keep only ordinary, readable files in the component's folder")
	}
	fsys, _ := f.holder(name)
	info, err := fs.Stat(fsys, name)
	switch {
	case err != nil:
		return refuse(cause(err))
	case !info.Mode().IsRegular():
		return refuse("it is not an ordinary file")
	case info.Size() > int64(maxFolderSize-f.size):
		return f.pastLimit(units.FormatSize(maxFolderSize))
	}
	data, err := fs.ReadFile(fsys, name)
	if err != nil {
		return refuse(cause(err))
	}
	f.files[name], f.size = data, f.size+len(data)
	return nil
}

// bytes returns the file that a node names, as it is. The name is "" if there is no such file.
func (f *folder) bytes(n yamlfile.Node) (name string, data []byte) {
	if !n.Require("name a file in the component's folder") || n.Token() == "" {
		return "", nil
	}
	name = path.Clean(n.Token())
	if !fs.ValidPath(name) {
		n.Fail(diag.Quote(name)+" is outside the component's folder", "put the file beside "+componentFile+", and name it from there")
		return "", nil
	}
	if _, ok := f.files[name]; !ok {
		fsys, _ := f.holder(name)
		if _, err := fs.Stat(fsys, name); err != nil && strings.HasPrefix(name, sharedFolder+"/") {
			others, _ := fs.Glob(fsys, sharedFolder+"/*")
			others = slices.DeleteFunc(others, func(other string) bool { return other == name }) // a link that leads out
			n.Fail("there is no file "+diag.Quote(name), suggest(name, others, "put it in a folder "+sharedFolder+" beside the component's; a copy of a built-in component needs the catalog's"))
			return "", nil
		} else if err != nil {
			others := slices.DeleteFunc(slices.Collect(maps.Keys(f.files)), func(name string) bool { return name == componentFile })
			n.Fail("the component's folder has no file "+diag.Quote(name), suggest(name, others, "put it beside "+componentFile))
			return "", nil
		}
		if err := f.read(name); err != nil {
			f.record(err)
			return "", nil
		}
	}
	return name, f.files[name]
}

// text is bytes for a script or a template, which is turned into UTF-8 with LF line ends.
func (f *folder) text(n yamlfile.Node) (name, text string) {
	name, data := f.bytes(n)
	data, err := yamlfile.Decode(f.shown(name), data)
	if err != nil {
		f.record(err)
		return "", ""
	}
	return name, string(data)
}
