// Package bundle packs the files of a function or a site into a ZIP archive, within limits.
package bundle

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/units"
)

// DigestPrefix starts a value that stands for an archive, before its hexadecimal SHA-256.
const DigestPrefix = "sha256:"

// The limits of an archive. The first two are what a function's upload may be.
const (
	maxPacked   = 50 << 20
	MaxUnpacked = 250 << 20
	MaxFiles    = 50_000
)

var (
	errPacked   = errors.New("its archive is larger than the limit of " + units.FormatSize(maxPacked))
	errUnpacked = errors.New("its files are larger than the limit of " + units.FormatSize(MaxUnpacked))
	errFiles    = fmt.Errorf("it has more files than the limit of %d", MaxFiles)
	errEmpty    = errors.New("it holds no file")
)

var clutter = []string{".git", ".DS_Store", "__pycache__"}

// Pack returns the archive of a folder or of one file. The same content always gives the same
// bytes. A file that is a ZIP archive is returned as it is.
func Pack(path string) ([]byte, error) {
	path, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("there is no such folder or file")
	} else if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	folder, start := path, "."
	if !info.IsDir() {
		folder, start = filepath.Dir(path), filepath.Base(path)
	}
	if info.Mode().IsRegular() && strings.EqualFold(filepath.Ext(path), ".zip") {
		return readZip(path, info.Size())
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return pack(root.FS(), start)
}

func readZip(path string, size int64) ([]byte, error) {
	if size > maxPacked {
		return nil, errPacked
	}
	zipped, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return zipped, Check(zipped)
}

type member struct {
	name string
	mode fs.FileMode
}

// list refuses what is past the limits before anything is read.
func list(files fs.FS, start string) (members []member, err error) {
	var total int64
	err = fs.WalkDir(files, start, func(name string, entry fs.DirEntry, err error) error {
		switch skipped := err == nil && slices.Contains(clutter, entry.Name()); {
		case skipped && entry.IsDir():
			return fs.SkipDir
		case skipped || err != nil || entry.IsDir():
			return err
		}
		info, err := fs.Stat(files, name)
		switch {
		case err != nil:
			return fmt.Errorf("the link %s leads nowhere, or out of the folder", name)
		case !info.Mode().IsRegular():
			return fmt.Errorf("%s is neither a file nor a link to one", name)
		case total+info.Size() > MaxUnpacked:
			return errUnpacked
		case len(members) == MaxFiles:
			return errFiles
		}
		total, members = total+info.Size(), append(members, member{name, 0o644})
		if info.Mode()&0o100 != 0 {
			members[len(members)-1].mode = 0o755
		}
		return nil
	})
	if err == nil && len(members) == 0 {
		err = errEmpty
	}
	return members, err
}

func pack(files fs.FS, start string) ([]byte, error) {
	members, err := list(files, start)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, m := range members {
		content, err := fs.ReadFile(files, m.name)
		if err == nil {
			err = add(w, m, content)
		}
		if err == nil && out.Len() > maxPacked {
			err = errPacked
		}
		if err != nil {
			return nil, err
		}
	}
	err = w.Close()
	return out.Bytes(), err
}

func add(w *zip.Writer, m member, content []byte) error {
	header := &zip.FileHeader{Name: m.name, Method: zip.Deflate, Modified: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}
	header.SetMode(m.mode)
	entry, err := w.CreateHeader(header)
	if err == nil {
		_, err = entry.Write(content)
	}
	return err
}

// Single returns the archive of one file with the given content.
func Single(name string, content []byte) ([]byte, error) {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	err := errors.Join(add(w, member{name, 0o644}, content), w.Close())
	return out.Bytes(), err
}

// Check refuses an archive that is damaged, is past the limits or has a path that leads out of it.
func Check(zipped []byte) error {
	_, err := open(zipped)
	return err
}

func open(zipped []byte) ([]*zip.File, error) {
	if len(zipped) > maxPacked {
		return nil, errPacked
	}
	r, err := zip.NewReader(bytes.NewReader(zipped), int64(len(zipped)))
	if err != nil {
		return nil, errors.New("it is not a ZIP archive")
	}
	files := slices.DeleteFunc(r.File, func(f *zip.File) bool { return f.FileInfo().IsDir() })
	var total uint64
	for _, f := range files {
		if !filepath.IsLocal(strings.ReplaceAll(f.Name, `\`, "/")) {
			return nil, fmt.Errorf("the path %q leads out of the archive", f.Name)
		}
		if total += min(f.UncompressedSize64, MaxUnpacked+1); total > MaxUnpacked {
			return nil, errUnpacked
		}
	}
	switch {
	case len(files) > MaxFiles:
		return nil, errFiles
	case len(files) == 0:
		return nil, errEmpty
	}
	return files, nil
}

// Unpack returns the files of an archive by their slash-separated paths.
func Unpack(zipped []byte) (map[string][]byte, error) {
	files, err := open(zipped)
	if err != nil {
		return nil, err
	}
	contents := map[string][]byte{}
	for _, f := range files {
		r, err := f.Open()
		if err == nil {
			contents[filepath.ToSlash(filepath.Clean(strings.ReplaceAll(f.Name, `\`, "/")))], err = io.ReadAll(r)
			err = errors.Join(err, r.Close())
		}
		if err != nil {
			return nil, fmt.Errorf("cannot unpack %s: %w", f.Name, err)
		}
	}
	return contents, nil
}
