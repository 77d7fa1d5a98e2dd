package action

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/agent/internal/systemd"
	"github.com/lipari-deploy/lipari/internal/durable"
)

var unitFolders = []string{"/etc/systemd/", "/run/systemd/", "/lib/systemd/", "/usr/lib/systemd/", "/usr/local/lib/systemd/"}

func (p *performance) setFile(file agent.File) error {
	verb, change := "write", p.writeFile
	if file.Absent {
		verb, change = "remove", p.removeFile
	}
	due, err := p.noticesOf(file)
	if err == nil {
		err = change(file, due)
	}
	if err != nil {
		return fmt.Errorf("cannot %s %s: %w", verb, file.Path, err)
	}
	return nil
}

// noticesOf returns the notices that a change to the file calls for.
func (p *performance) noticesOf(file agent.File) ([]notice, error) {
	var due []notice
	if slices.ContainsFunc(unitFolders, func(folder string) bool { return strings.HasPrefix(filepath.Clean(file.Path), folder) }) {
		due = append(due, unitFilesChanged)
	}
	for i, name := range slices.Concat(file.Reload, file.Restart) {
		unit, err := systemd.Named(name)
		if err != nil {
			return nil, err
		}
		p.notices.adopt(unit)
		kind := restartDue
		if i < len(file.Reload) {
			kind = reloadDue
		}
		due = append(due, notice{kind, unit})
	}
	return due, nil
}

// writeFile replaces a symbolic link rather than follow it, since whoever owns the folder could
// have pointed it anywhere.
func (p *performance) writeFile(file agent.File, due []notice) error {
	existing, err := inspect(file.Path)
	if err != nil {
		return err
	}
	access, err := resolve(file.Permissions, 0o644)
	if err != nil {
		return err
	}
	content := file.Content
	if file.Blob != "" {
		if content, err = p.journal.Blob(file.Blob); err != nil {
			return err
		}
	}
	if existing != nil && access.matches(existing) && holds(file.Path, existing, content) {
		return nil
	}
	if err := p.notices.post(due...); err != nil {
		return err
	}
	if err := durable.MakeFolder(filepath.Dir(file.Path), 0o755); err != nil {
		return err
	}
	if err := durable.Replace(file.Path, bytes.NewReader(content), access.apply); err != nil {
		return err
	}
	p.log.Say("wrote %s", file.Path)
	return nil
}

func (p *performance) removeFile(file agent.File, due []notice) error {
	if existing, err := inspect(file.Path); existing == nil {
		return err
	}
	if err := p.notices.post(due...); err != nil {
		return err
	}
	if err := durable.Remove(file.Path); err != nil {
		return err
	}
	p.log.Say("removed %s", file.Path)
	return nil
}

// inspect returns nil for a file that is missing, and refuses what a File action must not touch.
func inspect(path string) (fs.FileInfo, error) {
	if !filepath.IsAbs(path) || strings.HasSuffix(path, "/") {
		return nil, errors.New("the path must be absolute and name a file")
	}
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("it is a directory")
	case info.Mode()&fs.ModeDevice != 0:
		return nil, errors.New("it is a device")
	}
	return info, nil
}

func holds(path string, info fs.FileInfo, content []byte) bool {
	if !info.Mode().IsRegular() || info.Size() != int64(len(content)) {
		return false
	}
	present, err := os.ReadFile(path)
	return err == nil && bytes.Equal(present, content)
}
