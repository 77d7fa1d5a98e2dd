package source

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// An Input is what the user named.
type Input struct {
	// Entry is the file that holds the service template.
	Entry *File
	// Others are the further service templates that a CSAR lists.
	Others []*File
	// Archive is the top folder of a CSAR, and nil for a single file.
	Archive *File
	// Repository is the Winery repository that the file is in, or empty.
	Repository string
}

// Open finds the template in a file, an archive or a folder.
func Open(ctx context.Context, name string) (Input, error) {
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		in, err := openCSAR(ctx, onDisk(name, name))
		if err == nil && repositoryOf(in.Entry.Name) != "" {
			return Open(ctx, in.Entry.Name)
		}
		return in, err
	}
	data, err := yamlfile.ReadFile(name, MaxArchiveBytes)
	if err != nil {
		return Input{}, err
	}
	if IsArchive(data) {
		return OpenBytes(ctx, name, data)
	}
	in := Input{Repository: repositoryOf(name)}
	in.Entry = onDisk(name, filepath.Dir(name))
	if in.Repository != "" {
		in.Entry = onDisk(name, in.Repository)
	}
	in.Entry.data = data
	return in, nil
}

// OpenBytes finds the template in a file or an archive that is in memory.
func OpenBytes(ctx context.Context, name string, data []byte) (Input, error) {
	if !IsArchive(data) {
		return Input{Entry: InMemory(name, data)}, nil
	}
	files, err := openArchive(data)
	if err != nil {
		return Input{}, diag.Error(diag.Position{File: name}, "cannot read the archive: "+err.Error(), "")
	}
	top := &File{Name: name, tree: &tree{files: files, name: name}, path: ".", root: "."}
	// People often pack the folder rather than what is in it.
	if entries := top.list(); len(entries) == 1 && entries[0].IsDir() && entries[0].Name() != "TOSCA-Metadata" {
		top = top.child(entries[0].Name())
		top.root = top.path
	}
	return openCSAR(ctx, top)
}

func (f *File) child(name string) *File {
	return &File{Name: filepath.Join(f.Name, name), tree: f.tree, path: path.Join(f.path, name), root: f.root}
}

// list leaves out hidden files and what macOS adds to archives. A folder that cannot be read is empty.
func (f *File) list() []fs.DirEntry {
	entries, _ := fs.ReadDir(f.tree.files, f.path)
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return strings.HasPrefix(e.Name(), ".") || e.Name() == "__MACOSX" })
}

func openCSAR(ctx context.Context, top *File) (Input, error) {
	for _, name := range []string{"TOSCA.meta", "TOSCA-Metadata/TOSCA.meta"} {
		if meta := top.child(name); meta.Exists() {
			return readMeta(ctx, top, meta)
		}
	}
	var found []string
	for _, entry := range top.list() {
		if !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".tosca"}, strings.ToLower(path.Ext(entry.Name()))) {
			found = append(found, entry.Name())
		}
	}
	at, advice := diag.Position{File: top.Name}, "name the template in TOSCA-Metadata/TOSCA.meta, as Entry-Definitions"
	switch len(found) {
	case 0:
		return Input{}, diag.Error(at, "there is neither a TOSCA.meta nor a YAML file at the top", advice)
	case 1:
		return Input{Entry: top.child(found[0]), Archive: top}, nil
	}
	return Input{}, diag.Error(at, "there is no TOSCA.meta, and both "+diag.Quote(found[0])+" and "+diag.Quote(found[1])+" could be the template", advice)
}

type metaLine struct {
	at    diag.Position
	value string
}

func readMeta(ctx context.Context, top, meta *File) (Input, error) {
	data, err := meta.Read(ctx)
	if err == nil {
		data, err = yamlfile.Decode(meta.Name, data)
	}
	if err != nil {
		return Input{}, err
	}
	block, problems := firstBlock(meta.Name, string(data))
	find := func(at diag.Position, name string) *File {
		file := top.child("TOSCA.meta").Find(name, "/"+name)
		if file == nil {
			problems.Add(at, "the archive has no file "+diag.Quote(name), "paths are from its top, and capitals count")
		}
		return file
	}
	in := Input{Archive: top}
	if entry := block["entry-definitions"]; entry != nil {
		in.Entry = find(entry.at, strings.Trim(entry.value, `"`))
	} else if len(problems) == 0 {
		problems.Add(diag.Position{File: meta.Name, Line: 1}, "Entry-Definitions is missing", "give the path of the service template")
	}
	if others := block["other-definitions"]; others != nil {
		for i, part := range strings.Split(others.value, `"`) {
			names := []string{part}
			if i%2 == 0 {
				names = strings.Fields(part)
			}
			for _, name := range names {
				in.Others = append(in.Others, find(others.at, name))
			}
		}
	}
	if version := block["csar-version"]; version != nil && !slices.Contains([]string{"1.0", "1.1", "2.0"}, version.value) {
		problems.Add(version.at, "there is no CSAR version "+diag.Quote(version.value), "choose from 1.0, 1.1, 2.0")
	}
	return in, problems.Err()
}

// firstBlock reads the lines of a TOSCA.meta up to the first blank one. Later blocks describe files.
func firstBlock(name, text string) (map[string]*metaLine, diag.List) {
	var problems diag.List
	var last *metaLine
	block, number := map[string]*metaLine{}, 0
	for line := range strings.Lines(text) {
		number++
		at := diag.Position{File: name, Line: number, Column: 1}
		key, value, found := strings.Cut(line, ":")
		switch {
		case number > 1000, strings.TrimSpace(line) == "" && block["entry-definitions"] != nil:
			return block, problems
		case strings.TrimSpace(line) == "" || line[0] == '#':
		case line[0] == ' ' && last != nil && !found:
			last.value = strings.TrimSpace(last.value + " " + strings.TrimSpace(line))
		case !found:
			problems.Add(at, "this line is not a name and a value", `write "Name: value"`)
		default:
			last = &metaLine{at, strings.TrimSpace(value)}
			block[strings.ToLower(strings.TrimSpace(key))] = last
		}
	}
	return block, problems
}
