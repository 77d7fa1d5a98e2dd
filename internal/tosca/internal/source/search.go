package source

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
)

// MaxFiles bounds the files that one template imports, and those of the type path.
const MaxFiles = 10_000

// maxVisits bounds the entries looked at on the type path, which may have been given as "/".
const maxVisits = 200_000

// repositoryOf returns the top of the Winery repository that a file is in, or "". There a file is at
// KIND/NAMESPACE/NAME/Kind.tosca.
func repositoryOf(name string) string {
	absolute, err := filepath.Abs(name)
	if err != nil || filepath.Ext(name) != ".tosca" {
		return ""
	}
	kind := filepath.Base(filepath.Join(absolute, "../../.."))
	if !slices.ContainsFunc([]string{"types", "templates", "implementations"}, func(end string) bool { return strings.HasSuffix(kind, end) }) {
		return ""
	}
	return filepath.Join(name, "../../../..")
}

// Folders returns the folders of a type path, each of which must exist.
func Folders(names []string) ([]*File, error) {
	var folders []*File
	var problems diag.List
	for _, name := range names {
		if info, err := os.Stat(name); err != nil || !info.IsDir() {
			problems.Add(diag.Position{File: name}, "the type path names this, but it is not a folder", "")
		}
		folders = append(folders, onDisk(name, name))
	}
	return folders, problems.Err()
}

// Search lists the files under some folders that may define types. In each folder shorter names come
// first, so that a stray copy of a file does not hide it.
func Search(folders []*File) ([]*File, error) {
	var found []*File
	seen, visits := map[Key]bool{}, 0
	var walk func(folder *File)
	walk = func(folder *File) {
		entries := folder.list()
		slices.SortStableFunc(entries, func(a, b os.DirEntry) int { return cmp.Compare(len(a.Name()), len(b.Name())) })
		for _, entry := range entries {
			file := folder.child(entry.Name())
			if visits++; visits > maxVisits || len(found) > MaxFiles {
				return
			} else if seen[file.Key()] {
				continue
			}
			seen[file.Key()] = true
			switch {
			case entry.IsDir() && entry.Name() != "servicetemplates" && entry.Name() != "node_modules":
				walk(file)
			case slices.Contains([]string{".tosca", ".yaml", ".yml", ".xml"}, path.Ext(entry.Name())) && !entry.IsDir() && file.Exists():
				found = append(found, file)
			}
		}
	}
	for _, folder := range folders {
		if walk(folder); visits > maxVisits || len(found) > MaxFiles {
			return nil, diag.Error(diag.Position{File: folder.Name},
				fmt.Sprintf("the type path is past the limit of %d definition files or %d entries", MaxFiles, maxVisits), "name a smaller folder")
		}
	}
	return found, nil
}
