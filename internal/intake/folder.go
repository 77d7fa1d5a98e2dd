package intake

import (
	"archive/tar"
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/knowledgebase"
)

// A Folder is an application's folder, somewhere in a folder or an archive.
type Folder struct {
	// Sizes holds what there is for each part that gets anything.
	Sizes    map[string]Size
	Warnings []string

	path string
	// root is where it lies, and is empty or ends with a slash.
	root   string
	wanted *knowledgebase.Import
}

// A Size measures some files.
type Size struct {
	Files int
	Bytes int64
}

// ReadFolder reads every file, and finds the wanted folder among them.
func ReadFolder(ctx context.Context, from string, wanted *knowledgebase.Import) (*Folder, error) {
	var entries []tar.Header
	err := walkEntries(ctx, from, func(h *tar.Header, content io.Reader) error {
		entries = append(entries, tar.Header{Name: h.Name, Typeflag: h.Typeflag, Size: h.Size, Linkname: h.Linkname})
		if _, err := io.Copy(io.Discard, content); err != nil {
			return damaged(fmt.Errorf("%s: %w", h.Name, err))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	f := &Folder{path: from, wanted: wanted, Sizes: map[string]Size{}}
	if f.root, err = findRoot(entries, wanted); err != nil {
		return nil, err
	}
	omitted := map[string][]string{}
	for _, h := range entries {
		switch part, placed, why := f.place(&h); {
		case why.reason != "" && !slices.Contains(omitted[why.reason], why.name):
			omitted[why.reason] = append(omitted[why.reason], why.name)
		case placed != nil && placed.Typeflag != tar.TypeDir:
			f.Sizes[part] = Size{f.Sizes[part].Files + 1, f.Sizes[part].Bytes + placed.Size}
		}
	}
	for _, reason := range []string{ofOldHost, leadsOut, notFile} {
		if names := omitted[reason]; len(names) > 0 {
			f.Warnings = append(f.Warnings, fmt.Sprintf("left out, as %s: %s", reason, some(names)))
		}
	}
	if len(f.Sizes) == 0 {
		return nil, errors.New("it holds no file to import")
	}
	return f, nil
}

func some(names []string) string {
	const most = 8
	if len(names) > most {
		return fmt.Sprintf("%q and %d more", names[:most], len(names)-most)
	}
	return fmt.Sprintf("%q", names)
}

// findRoot takes the top if it holds most of what the folder does, or else the shallowest folder of
// the usual name, or else the top or a folder in it that holds any of that.
func findRoot(entries []tar.Header, wanted *knowledgebase.Import) (string, error) {
	var named, likely, marks []string
	for _, h := range entries {
		steps := strings.Split(h.Name, "/")
		if h.Typeflag != tar.TypeDir {
			steps = steps[:len(steps)-1]
		}
		at := slices.IndexFunc(steps, func(step string) bool { return slices.Contains(wanted.Holds, step) })
		// One of that name within a plugin, say, is not meant.
		if own := slices.Index(steps, wanted.Folder); own >= 0 && (at < 0 || own < at) {
			named = shallowest(named, path.Join(steps[:own+1]...)+"/")
		}
		switch {
		case at == 0 && !slices.Contains(marks, steps[0]):
			marks = append(marks, steps[0])
		case at == 1:
			likely = shallowest(likely, steps[0]+"/")
		}
	}
	if len(named) == 0 {
		named = likely
		if len(marks) > 0 || len(wanted.Holds) == 0 {
			return "", nil
		}
	}
	switch {
	case 2*len(marks) > len(wanted.Holds):
		return "", nil
	case len(named) == 0:
		return "", fmt.Errorf("it holds no folder %s, nor any of %s", wanted.Folder, strings.Join(wanted.Holds, ", "))
	case len(named) > 1:
		return "", fmt.Errorf("it holds several folders that could be meant, %s; give just one", some(named))
	}
	return named[0], nil
}

// shallowest adds a folder to a list of those at the least depth.
func shallowest(list []string, folder string) []string {
	depth := strings.Count(folder, "/")
	switch {
	case len(list) == 0 || depth < strings.Count(list[0], "/"):
		return []string{folder}
	case depth == strings.Count(list[0], "/") && !slices.Contains(list, folder):
		return append(list, folder)
	}
	return list
}

// The reasons for which an entry is left out.
const (
	ofOldHost = "belonging to the old host"
	leadsOut  = "links that lead elsewhere"
	notFile   = "neither files nor folders"
)

type omission struct{ reason, name string }

// locate returns the part that takes an entry of the source, and the entry's name there.
func (f *Folder) locate(entry string) (part, name string) {
	inside, found := strings.CutPrefix(entry, f.root)
	if !found {
		return "", ""
	}
	top, rest, _ := strings.Cut(inside, "/")
	for _, share := range f.wanted.Into {
		switch share.Entry {
		case top:
			return share.Part, rest
		case ".":
			part, name = share.Part, inside
		}
	}
	return part, name
}

// place returns an entry as its part takes it, with no owner and the usual mode, or else nil.
func (f *Folder) place(h *tar.Header) (string, *tar.Header, omission) {
	part, name := f.locate(h.Name)
	inside := strings.TrimPrefix(h.Name, f.root)
	top, _, _ := strings.Cut(inside, "/")
	placed := &tar.Header{Name: name, Typeflag: h.Typeflag, ModTime: h.ModTime, Mode: 0o755, Linkname: h.Linkname}
	switch {
	case part == "" || name == "" && h.Typeflag == tar.TypeDir:
		return "", nil, omission{}
	case slices.Contains(f.wanted.Except, top):
		return "", nil, omission{ofOldHost, top}
	case h.Typeflag == tar.TypeSymlink || h.Typeflag == tar.TypeLink:
		target := relative(h.Linkname)
		if h.Typeflag == tar.TypeSymlink {
			target = path.Join(path.Dir(h.Name), h.Linkname)
		}
		other, there := f.locate(target)
		if name == "" || other != part || strings.HasPrefix(target+"/", "../") || h.Typeflag == tar.TypeSymlink && path.IsAbs(h.Linkname) {
			return "", nil, omission{leadsOut, inside}
		}
		if h.Typeflag == tar.TypeLink {
			placed.Linkname = there
		}
	case h.Typeflag == tar.TypeReg && name != "":
		if placed.Size = h.Size; h.Mode&0o111 == 0 {
			placed.Mode = 0o644
		}
	case h.Typeflag != tar.TypeDir:
		return "", nil, omission{notFile, inside}
	}
	return part, placed, omission{}
}

// Write writes one part's files as a tar archive.
func (f *Folder) Write(ctx context.Context, part string, to io.Writer) error {
	w := bufio.NewWriterSize(to, bufferSize)
	archive := tar.NewWriter(w)
	err := walkEntries(ctx, f.path, func(h *tar.Header, content io.Reader) error {
		into, placed, _ := f.place(h)
		if into != part {
			return nil
		}
		if err := archive.WriteHeader(placed); err != nil || placed.Typeflag != tar.TypeReg {
			return err
		}
		if _, err := io.Copy(archive, content); err != nil {
			return fmt.Errorf("%s: %w", h.Name, err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return errors.Join(archive.Close(), w.Flush())
}
