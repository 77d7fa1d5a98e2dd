package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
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
