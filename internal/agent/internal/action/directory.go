package action

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/durable"
)

func makeDirectory(directory agent.Directory) error {
	if err := ensureDirectory(filepath.Clean(directory.Path), directory.Permissions); err != nil {
		return fmt.Errorf("cannot make the directory %s: %w", directory.Path, err)
	}
	return nil
}

func ensureDirectory(path string, permissions agent.Permissions) error {
	if !filepath.IsAbs(path) {
		return errors.New("the path must be absolute")
	}
	access, err := resolve(permissions, 0o755)
	if err != nil {
		return err
	}
	if err := durable.MakeFolder(path, 0o700); err != nil {
		return err
	}
	// Another user's link could make us hand over any directory, so only root's is followed.
	flags := os.O_RDONLY | syscall.O_DIRECTORY | syscall.O_NOFOLLOW
	if link, err := os.Lstat(path); err == nil && link.Mode()&fs.ModeSymlink != 0 {
		if int(link.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
			return errors.New("it is a symbolic link that does not belong to root")
		}
		flags &^= syscall.O_NOFOLLOW
	}
	folder, err := os.OpenFile(path, flags, 0)
	if err != nil {
		return err
	}
	defer folder.Close()
	return access.apply(folder)
}
