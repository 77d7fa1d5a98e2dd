// Package source finds and reads the files of a template: on disk, in an archive or at an address.
package source

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/toscamodel"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// A tree is what a file can refer to: the disk, one archive, or nothing.
type tree struct {
	files fs.FS
	// name is the archive's, and is empty for the disk.
	name string
}

var disk = &tree{files: os.DirFS("/")}

// A File is a place that a template names. It may not exist.
type File struct {
	// Name is what messages call it.
	Name string

	tree *tree
	// path is within the tree. So is root, the folder that a reference starting with "/" means.
	path, root string
	address    *url.URL
	data       []byte
}

// A Key is the same for two Files that are the same file.
type Key struct {
	tree *tree
	path string
}

// Key returns the file's identity.
func (f *File) Key() Key { return Key{f.tree, f.path} }

// InMemory returns a file that has nothing beside it.
func InMemory(name string, data []byte) *File {
	return &File{Name: name, path: name, data: data}
}

func onDisk(name, root string) *File {
	inDisk := func(name string) string {
		if absolute, err := filepath.Abs(name); err == nil {
			name = absolute
		}
		return path.Join(".", filepath.ToSlash(name))
	}
	return &File{Name: name, tree: disk, path: inDisk(name), root: inDisk(root)}
}

// IsAddress tells whether a reference is to something on another machine.
func IsAddress(reference string) bool {
	return strings.Contains(reference, "://") && !strings.HasPrefix(reference, "file://")
}

// Beside returns the file that a reference in this one means, or nil if that is out of reach. A path
// that starts with "/" is taken from the top of the archive or repository, never of the disk.
func (f *File) Beside(reference string) *File {
	if f.address != nil || IsAddress(reference) {
		return f.remote(reference)
	}
	if f.tree == nil {
		return nil
	}
	reference = strings.TrimPrefix(strings.TrimPrefix(reference, "file://"), "file:")
	reference = strings.ReplaceAll(reference, `\`, "/")
	other := &File{tree: f.tree, root: f.root, path: path.Join(path.Dir(f.path), reference)}
	if path.IsAbs(reference) {
		other.path = path.Join(f.root, path.Clean(reference))
	}
	if !fs.ValidPath(other.path) {
		return nil
	}
	other.Name = path.Join(f.tree.name, other.path)
	if f.tree == disk {
		step, _ := filepath.Rel(path.Dir("/"+f.path), "/"+other.path) // Both are absolute, so it cannot fail.
		other.Name = filepath.Join(filepath.Dir(f.Name), step)
	}
	return other
}

// Absolute returns the file at an absolute path, if this file is itself on the disk, or else nil.
func (f *File) Absolute(reference string) *File {
	if name := strings.TrimPrefix(reference, "file://"); f.tree == disk && filepath.IsAbs(name) {
		return onDisk(name, "/"+f.root)
	}
	return nil
}

// Find returns the first of the references that exists beside this file, or nil.
func (f *File) Find(references ...string) *File {
	for _, reference := range references {
		if other := f.Beside(reference); other.Exists() {
			return other
		}
	}
	return nil
}

// Exists tells whether the file is a regular file or a folder. It may be nil, and is not if remote.
func (f *File) Exists() bool {
	if f == nil || f.tree == nil {
		return false
	}
	info, err := fs.Stat(f.tree.files, f.path)
	return err == nil && (info.Mode().IsRegular() || info.IsDir())
}

// Remote tells whether reading the file would fetch it.
func (f *File) Remote() bool { return f.address != nil }

// Location returns the file system that holds the file, and its path there.
func (f *File) Location() (fs.FS, string) { return f.tree.files, f.path }

// Read returns the file's bytes, if it is within the limit for a file of definitions.
func (f *File) Read(ctx context.Context) ([]byte, error) {
	switch {
	case f.address != nil:
		return f.fetch(ctx)
	case f.data != nil || f.tree == nil:
		return f.data, nil
	}
	file, err := f.tree.files.Open(f.path)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, diag.Error(diag.Position{File: f.Name}, "cannot read the file: "+cause.Err.Error(), "check its path and permissions")
	} else if err != nil {
		return nil, diag.Error(diag.Position{File: f.Name}, "cannot read the file: "+err.Error(), "")
	}
	defer file.Close()
	return yamlfile.ReadAll(f.Name, file, toscamodel.MaxFileBytes)
}

// IsXML tells whether text starts as XML does, in UTF-8 or UTF-16.
func IsXML(data []byte) bool {
	for _, mark := range []string{"\xff\xfe<\x00", "\xfe\xff\x00<"} {
		if bytes.HasPrefix(data, []byte(mark)) {
			return true
		}
	}
	data = bytes.TrimLeft(data, "\ufeff \t\r\n")
	return bytes.HasPrefix(data, []byte("<")) && !bytes.HasPrefix(data, []byte("<<"))
}

// Problems returns the problems in an error, which is given a position if it has none.
func Problems(err error, at diag.Position) diag.List {
	if list, ok := errors.AsType[diag.List](err); ok || err == nil {
		return list
	}
	return diag.List{{At: at, Message: err.Error()}}
}
