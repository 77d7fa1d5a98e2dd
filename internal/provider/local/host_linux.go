package local

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/programs"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/cgroup"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/image"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/mirror"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/sandbox"
)

func (p *Provider) examineHost() []launcher.Finding {
	release := kernelRelease()
	return []launcher.Finding{
		examineKernel(release), examineRoot(), examineSupervisor(), examinePackages("/"),
		examineCgroups(), examineOverlay(release), examineLoop(),
		examineFolder("home folder", p.options.Home, "LIPARI_HOME"),
		examineFolder("cache folder", p.options.Cache, "LIPARI_CACHE"),
	}
}

func present(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func kernelRelease() string {
	release, _ := os.ReadFile("/proc/sys/kernel/osrelease")
	return strings.TrimSpace(string(release))
}

// examineKernel asks for the release that brought cgroup.kill.
func examineKernel(release string) launcher.Finding {
	var major, minor int
	if _, err := fmt.Sscanf(release, "%d.%d", &major, &minor); err == nil && slices.Compare([]int{major, minor}, []int{5, 14}) < 0 {
		return lacking("Linux", "the kernel is "+release, "boot Linux 5.14 or later")
	}
	return met("Linux", release)
}

func examineRoot() launcher.Finding {
	const subject = "root"
	if os.Geteuid() != 0 {
		if _, err := exec.LookPath("sudo"); err != nil {
			return lacking(subject, "you are not root, and sudo is not installed", "have an administrator install sudo and let you use it, or run Lipari as root")
		}
		if sudoRefuses() {
			return lacking(subject, "you are not root, and may not use sudo", "have an administrator add you to the group sudo, or run Lipari as root")
		}
		return met(subject, "sudo will start the supervisor, and may ask for your password")
	}
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var held [2]unix.CapUserData
	const needed = 1<<unix.CAP_SYS_ADMIN | 1<<unix.CAP_NET_ADMIN | 1<<unix.CAP_MKNOD
	if unix.Capget(&header, &held[0]) == nil && held[0].Effective&needed != needed {
		return lacking(subject, "root may not make mounts or networks here, as in an ordinary container", "run Lipari on the host, or in a privileged container")
	}
	return met(subject, "you are root")
}

// sudoRefuses tells whether sudo has no rule for the user. Sudo logs the question, so it is not put
// for a member of a group that usually has one.
func sudoRefuses() bool {
	held, _ := os.Getgroups()
	for _, gid := range held {
		if group, err := user.LookupGroupId(strconv.Itoa(gid)); err == nil && slices.Contains([]string{"sudo", "admin", "wheel"}, group.Name) {
			return false
		}
	}
	question := exec.Command("sudo", "-n", "-k", "-v")
	question.Env = append(os.Environ(), "LC_ALL=C")
	answer, _ := question.CombinedOutput()
	return bytes.Contains(answer, []byte("may not run sudo"))
}

func examineSupervisor() launcher.Finding {
	path, err := programs.Find(programs.Supervisor, runtime.GOARCH)
	if err != nil {
		detail, remedy, _ := strings.Cut(err.Error(), "; ")
		return lacking("supervisor", detail, remedy)
	}
	return met("supervisor", path)
}

// hostPackages gives, for each Debian package that the supervisor needs, a file or a program of it.
var hostPackages = []struct{ name, file string }{
	{"systemd-container", "systemd-nspawn"}, {"mmdebstrap", "mmdebstrap"}, {"e2fsprogs", "mkfs.ext4"},
	{"mount", "losetup"}, {"apt", mirror.Helper}, {"debian-archive-keyring", image.Keyring},
}

func examinePackages(root string) launcher.Finding {
	var all, missing []string
	for _, needed := range hostPackages {
		all = append(all, needed.name)
		folders := append(filepath.SplitList(sandbox.SearchPath), "/")
		if !slices.ContainsFunc(folders, func(folder string) bool { return present(filepath.Join(root, folder, needed.file)) }) {
			missing = append(missing, needed.name)
		}
	}
	switch {
	case slices.Contains(missing, "apt"):
		return lacking("packages", "this host has no apt", "use a Debian or Ubuntu host, or choose another target")
	case len(missing) > 0:
		return lacking("packages", "not installed: "+strings.Join(missing, ", "), "run: sudo apt-get install "+strings.Join(missing, " "))
	default:
		return met("packages", strings.Join(all, ", "))
	}
}

func examineCgroups() launcher.Finding {
	const subject = "cgroups"
	root, err := cgroup.Mount()
	if err != nil {
		return lacking(subject, err.Error(), "boot with systemd.unified_cgroup_hierarchy=1, or mount cgroup2 at "+cgroup.Standard)
	}
	var filesystem unix.Statfs_t
	if unix.Statfs(root, &filesystem) == nil && filesystem.Flags&unix.ST_RDONLY != 0 {
		return lacking(subject, root+" is read-only, as in an ordinary container", "run Lipari on the host, or in a privileged container")
	}
	return met(subject, "version 2 at "+root)
}

func examineOverlay(release string) launcher.Finding {
	loaded, _ := os.ReadFile("/proc/filesystems")
	modules, _ := os.ReadFile(filepath.Join("/lib/modules", release, "modules.dep"))
	if !bytes.Contains(loaded, []byte("\toverlay\n")) && !bytes.Contains(modules, []byte("/overlay.ko")) {
		return lacking("overlayfs", "the kernel has no overlayfs, loaded or as a module", "reboot if the kernel was just upgraded, or boot your distribution's own kernel")
	}
	return met("overlayfs", "the kernel has it")
}

// examineLoop passes without loop devices, since most machines have no volume.
func examineLoop() launcher.Finding {
	if !present("/dev/loop-control") {
		return met("loop devices", `none, so a machine with a volume cannot boot until "sudo modprobe loop" has run`)
	}
	return met("loop devices", "the kernel has them")
}

// unfitFilesystems lack the owners, devices or extended attributes that a layer of an overlay needs.
var unfitFilesystems = map[uint32]string{
	unix.OVERLAYFS_SUPER_MAGIC: "overlayfs", unix.NFS_SUPER_MAGIC: "NFS", unix.FUSE_SUPER_MAGIC: "FUSE",
	unix.ECRYPTFS_SUPER_MAGIC: "eCryptfs", unix.MSDOS_SUPER_MAGIC: "FAT", unix.EXFAT_SUPER_MAGIC: "exFAT",
	unix.V9FS_MAGIC: "9p", unix.CIFS_SUPER_MAGIC: "CIFS", unix.SMB2_SUPER_MAGIC: "SMB", unix.RAMFS_MAGIC: "ramfs",
}

// leastSpace is room for the base image, or for one machine with its packages.
const leastSpace = 1 << 30

func examineFolder(subject, path, variable string) launcher.Finding {
	remedy := "set " + variable + " to a folder of yours on ext4, XFS or Btrfs"
	var filesystem unix.Statfs_t
	path, err := resolve(path)
	if err != nil {
		return lacking(subject, err.Error(), remedy)
	}
	ancestor := existingAncestor(path)
	if err := unix.Statfs(ancestor+"/.", &filesystem); err != nil {
		return lacking(subject, fmt.Sprintf("cannot use %s: %v", ancestor, err), remedy)
	}
	if err := unix.Access(ancestor, unix.W_OK); err != nil && ancestor != path {
		return lacking(subject, fmt.Sprintf("cannot make %s: %v", path, err), remedy)
	}
	if kind, unfit := unfitFilesystems[uint32(filesystem.Type)]; unfit {
		return lacking(subject, fmt.Sprintf("%s is on %s, which cannot hold a machine's files", path, kind), remedy)
	}
	free := float64(filesystem.Bavail) * float64(filesystem.Bsize)
	detail := fmt.Sprintf("%s has %.1f GiB free", path, free/(1<<30))
	if free < leastSpace {
		return lacking(subject, detail, "free 1 GiB, and about half of that for each machine, or "+remedy)
	}
	return met(subject, detail)
}
