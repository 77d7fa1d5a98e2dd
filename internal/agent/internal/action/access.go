package action

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"strconv"
	"syscall"

	"github.com/lipari-deploy/lipari/internal/agent"
)

const modeBits = 0o7777

// access is permissions in the kernel's terms.
type access struct {
	mode         uint32
	owner, group int
}

func resolve(permissions agent.Permissions, defaultMode uint32) (access, error) {
	if permissions.Mode&^modeBits != 0 {
		return access{}, fmt.Errorf("%#o is not a file mode", permissions.Mode)
	}
	owner, err := identify(permissions.Owner, os.Geteuid(), userID)
	if err != nil {
		return access{}, err
	}
	group, err := identify(permissions.Group, os.Getegid(), groupID)
	return access{mode: cmp.Or(permissions.Mode, defaultMode), owner: owner, group: group}, err
}

// identify takes a name or a number.
func identify(name string, fallback int, lookUp func(string) (string, error)) (int, error) {
	if name == "" {
		return fallback, nil
	}
	if number, err := strconv.ParseUint(name, 10, 31); err == nil {
		return int(number), nil
	}
	id, err := lookUp(name)
	if err != nil {
		return 0, fmt.Errorf("%w; install the package that makes it first", err)
	}
	return strconv.Atoi(id)
}

func userID(name string) (string, error) {
	found, err := user.Lookup(name)
	if err != nil {
		return "", fmt.Errorf("the machine has no user %q", name)
	}
	return found.Uid, nil
}

func groupID(name string) (string, error) {
	found, err := user.LookupGroup(name)
	if err != nil {
		return "", fmt.Errorf("the machine has no group %q", name)
	}
	return found.Gid, nil
}

func accessOf(info fs.FileInfo) access {
	stat := info.Sys().(*syscall.Stat_t)
	return access{mode: uint32(stat.Mode) & modeBits, owner: int(stat.Uid), group: int(stat.Gid)} //nolint:unconvert // Mode is narrower on some systems.
}

func (a access) matches(info fs.FileInfo) bool { return a == accessOf(info) }

// apply changes only what differs, since a network filesystem may refuse even a change to nothing.
func (a access) apply(file *os.File) error {
	info, err := file.Stat()
	if err != nil || a.matches(info) {
		return err
	}
	if present := accessOf(info); present.owner != a.owner || present.group != a.group {
		if err := file.Chown(a.owner, a.group); err != nil {
			return err
		}
	}
	return os.NewSyscallError("chmod", syscall.Fchmod(int(file.Fd()), a.mode))
}
