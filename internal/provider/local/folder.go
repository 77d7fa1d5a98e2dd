package local

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/lipari-deploy/lipari/internal/provider/local/internal/protocol"
)

func (p *Provider) folder(deployment string) (protocol.Folder, error) {
	if err := protocol.CheckDeployment(deployment); err != nil {
		return "", err
	}
	home, err := resolve(p.options.Home)
	return protocol.Folder(filepath.Join(home, deployment)), err
}

// resolve returns the one name of a path, absolute and free of links, whether or not it exists yet.
func resolve(path string) (string, error) {
	if path == "" {
		return "", errors.New("the local provider needs both a home and a cache folder")
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	ancestor := existingAncestor(path)
	resolved, err := filepath.EvalSymlinks(ancestor)
	return filepath.Join(resolved, strings.TrimPrefix(path, ancestor)), err
}

// existingAncestor returns an absolute path if it exists, or else the nearest folder above that does.
func existingAncestor(path string) string {
	if _, err := os.Stat(path); err == nil || path == filepath.Dir(path) {
		return path
	}
	return existingAncestor(filepath.Dir(path))
}

func exists(folder protocol.Folder) bool {
	_, err := os.Lstat(string(folder))
	return !errors.Is(err, fs.ErrNotExist)
}
