package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/durable"
)

// A designFile is where "new" puts its design.
type designFile struct {
	path string
	// holds is the design in the file, or nil if the file is missing or empty.
	holds *design.Design
	// written means that what it holds came from this command.
	written bool
}

// openDesignFile finds out at the start what would otherwise be found after the last question.
func openDesignFile(path string) (*designFile, error) {
	f := &designFile{path: path}
	if hasContent(path) {
		var err error
		f.holds, err = design.Read(path)
		return f, err
	}
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return nil, usagef("cannot write %s: there is no folder %s", path, filepath.Dir(path))
	}
	return f, nil
}

func hasContent(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (info.Size() > 0 || !info.Mode().IsRegular())
}

// unusedPath accepts the name of a file that can be made.
func unusedPath(path string) (string, error) {
	path = strings.TrimSpace(path)
	if hasContent(path) {
		return "", errors.New("that exists too")
	}
	_, err := openDesignFile(path)
	return path, err
}

// says reports whether the file holds this design, however it is laid out.
func (f *designFile) says(d *design.Design) bool {
	return f.holds != nil && bytes.Equal(f.holds.Marshal(), d.Marshal())
}

// isUsers reports whether writing would destroy something that the user made, even while the
// questions were being asked.
func (f *designFile) isUsers() bool {
	if !hasContent(f.path) {
		return false
	}
	current, err := design.Read(f.path)
	return err != nil || !f.written || !bytes.Equal(current.Source, f.holds.Marshal())
}

func (f *designFile) write(d *design.Design) error {
	if err := replaceFile(f.path, d.Marshal()); err != nil {
		return fmt.Errorf("cannot write %s: %w", f.path, err)
	}
	f.holds, f.written = d, true
	return nil
}

// replaceFile leaves either the old content or the new, and keeps a file's mode and the links to it.
func replaceFile(path string, content []byte) error {
	resolved, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		return os.WriteFile(path, content, 0o666)
	} else if err != nil {
		return err
	}
	info, err := os.Stat(resolved)
	if err != nil {
		return err
	}
	return writeAnew(resolved, content, info.Mode().Perm())
}

// writeAnew puts a new file in a path's place, so that nobody else has it open and no link leads elsewhere.
func writeAnew(path string, content []byte, mode fs.FileMode) error {
	return durable.Replace(path, bytes.NewReader(content), func(file *os.File) error { return file.Chmod(mode) })
}
