package bundle

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// maxLinks bounds a chain of links, as the kernel does.
const maxLinks = 40

func isTar(name string) bool {
	return slices.ContainsFunc([]string{".tar", ".tar.gz", ".tgz"}, func(end string) bool { return strings.HasSuffix(strings.ToLower(name), end) })
}

// A tarEntry is a file, or a link to the named one.
type tarEntry struct {
	content []byte
	mode    os.FileMode
	link    string
}

// convertTar repacks a tar archive. As in a folder, a link to a file becomes a copy of it.
func convertTar(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var stream io.Reader
	if stream, err = gzip.NewReader(file); err != nil { // a browser may have decompressed it, and kept its name
		stream = io.NewSectionReader(file, 0, maxTar)
	}
	limited := &io.LimitedReader{R: stream, N: maxTar}
	entries, err := readTar(limited)
	if limited.N == 0 {
		err = errUnpacked
	}
	if err != nil {
		return nil, err
	}
	var members []member
	contents, total := map[string][]byte{}, 0
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		entry := entries[name]
		for hops := 0; entry != nil && entry.link != "" && hops < maxLinks; hops++ {
			entry = entries[entry.link]
		}
		if entry == nil || entry.link != "" {
			return nil, fmt.Errorf("the link %s does not lead to a file in the archive", name)
		}
		if total += len(entry.content); total > MaxUnpacked {
			return nil, errUnpacked
		}
		members, contents[name] = append(members, member{name, plainMode(entry.mode)}), entry.content
	}
	return write(members, "", func(name string) ([]byte, error) { return contents[name], nil })
}

// maxTar leaves room for the headers, and for clutter that is skipped.
const maxTar = 4 * MaxUnpacked

func readTar(stream io.Reader) (map[string]*tarEntry, error) {
	damaged := errors.New("it is not a tar archive, or is damaged")
	entries, r := map[string]*tarEntry{}, tar.NewReader(stream)
	for total := int64(0); ; {
		header, err := r.Next()
		if errors.Is(err, io.EOF) {
			if _, err := io.Copy(io.Discard, stream); err != nil { // the checksum is at the very end
				return nil, damaged
			}
			return entries, nil
		} else if err != nil {
			return nil, damaged
		}
		name, entry := path.Clean(header.Name), &tarEntry{mode: header.FileInfo().Mode()}
		switch {
		case header.Typeflag == tar.TypeDir || header.Typeflag == tar.TypeXGlobalHeader || isClutter(name):
			continue
		case !filepath.IsLocal(name):
			return nil, fmt.Errorf("the path %q leads out of the archive", header.Name)
		case len(entries) == MaxFiles:
			return nil, errFiles
		case header.Typeflag == tar.TypeSymlink && !path.IsAbs(header.Linkname):
			entry.link = path.Join(path.Dir(name), header.Linkname)
		case header.Typeflag == tar.TypeSymlink || header.Typeflag == tar.TypeLink:
			entry.link = path.Clean(header.Linkname)
		case !entry.mode.IsRegular():
			return nil, fmt.Errorf("%s is neither a file nor a link to one", name)
		case header.Size > MaxUnpacked-total:
			return nil, errUnpacked
		default:
			if entry.content, err = io.ReadAll(r); err != nil {
				return nil, damaged
			}
			total += header.Size
		}
		entries[name] = entry
	}
}

// isClutter also knows the "._" files in which the tar of macOS keeps attributes.
func isClutter(name string) bool {
	return strings.HasPrefix(path.Base(name), "._") ||
		slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return slices.Contains(clutter, part) })
}
