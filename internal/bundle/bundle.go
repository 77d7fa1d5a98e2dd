// Package bundle packs the files of a program or a site into a ZIP archive, within limits.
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

	"github.com/lipari-deploy/lipari/internal/lazy"
	"github.com/lipari-deploy/lipari/internal/units"
)

// DigestPrefix starts a value that stands for an archive, before its hexadecimal SHA-256.
const DigestPrefix = "sha256:"

var digestPattern = lazy.Regexp(`^` + DigestPrefix + `[0-9a-f]{64}$`)

// Hash returns the hexadecimal SHA-256 in a value, if that stands for an archive.
func Hash(value string) (hash string, isDigest bool) {
	return strings.TrimPrefix(value, DigestPrefix), digestPattern().MatchString(value)
}

// folderComment marks the archive of a folder that holds nothing but another. In any other archive,
// those who unpack it may take such a lone folder for a wrapping.
const folderComment = "lipari: a folder"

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

// Pack returns the archive of a folder or of one file. The same content always gives the same
// bytes. A file that is a ZIP archive is returned as it is, and a tar archive is repacked.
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
	if info.Mode().IsRegular() && isTar(path) {
		return convertTar(path)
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
	var ignored rules
	if start == "." {
		if ignored, err = readRules(files); err != nil {
			return nil, err
		}
	}
	err = fs.WalkDir(files, start, func(name string, entry fs.DirEntry, err error) error {
		switch skipped := err == nil && ignored.omits(name, entry.IsDir()); {
		case skipped && entry.IsDir():
			return fs.SkipDir
		case skipped || err != nil || entry.IsDir():
			return err
		}
		info, err := fs.Stat(files, name)
		switch {
		case err != nil:
			return fmt.Errorf("the link %s leads nowhere, or out of the folder; list it in %s", name, ignoreFile)
		case !info.Mode().IsRegular():
			return fmt.Errorf("%s is neither a file nor a link to one; list it in %s", name, ignoreFile)
		case total+info.Size() > MaxUnpacked:
			return errUnpacked
		case len(members) == MaxFiles:
			return errFiles
		}
		total, members = total+info.Size(), append(members, member{name, plainMode(info.Mode())})
		return nil
	})
	return members, err
}

// plainMode keeps only whether a file can be run.
func plainMode(mode fs.FileMode) fs.FileMode {
	if mode&0o100 != 0 {
		return 0o755
	}
	return 0o644
}

func pack(files fs.FS, start string) ([]byte, error) {
	members, err := list(files, start)
	if err != nil {
		return nil, err
	}
	comment := ""
	if len(members) > 0 {
		// The members are in order, so the first and the last tell.
		if top, _, nested := strings.Cut(members[0].name, "/"); nested && strings.HasPrefix(members[len(members)-1].name, top+"/") {
			comment = folderComment
		}
	}
	return write(members, comment, func(name string) ([]byte, error) { return fs.ReadFile(files, name) })
}

func write(members []member, comment string, read func(name string) ([]byte, error)) ([]byte, error) {
	if len(members) == 0 {
		return nil, errEmpty
	}
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, m := range members {
		content, err := read(m.name)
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
	err := errors.Join(w.SetComment(comment), w.Close())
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
