//go:build linux

package supervisor

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/lipari-deploy/lipari/internal/debian"
	"github.com/lipari-deploy/lipari/internal/programs"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/image"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/mirror"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/protocol"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/sandbox"
)

// srvImage holds /srv of a machine with the feature "volume". Unlike an attached volume, it goes with the machine.
const srvImage = "volume.ext4"

// create makes a new machine's files. The record comes last, so an attempt that is cut short is
// begun afresh.
func (s *supervisor) create(ctx context.Context, m *machine, record protocol.Record, order protocol.Order, from mirror.Mirror, waiting func(string)) error {
	release, _ := debian.Find(order.System)
	if err := s.images.EnsureBase(ctx, release, waiting); err != nil {
		return err
	}
	upper := filepath.Join(m.disk, sandbox.Upper)
	if err := errors.Join(removeDisk(m.disk), os.MkdirAll(upper, 0o755)); err != nil {
		return err
	}
	hostKey, err := writeIdentity(upper, record, order.AuthorizedKey)
	if err != nil {
		return fmt.Errorf("cannot write the machine's files: %w", err)
	}
	if err := writeSetup(upper, order.Setup); err != nil {
		return fmt.Errorf("cannot write the machine's first-boot script: %w", err)
	}
	if slices.Contains(order.Features, protocol.Volume) {
		if err := makeSrvImage(ctx, m.disk, order.Size); err != nil {
			return err
		}
	}
	layers, err := s.stack(ctx, record.Name, order, 0, from, waiting)
	if err == nil && len(layers) == 0 {
		err = s.images.CopyLists(ctx, release, from, upper, waiting)
	} else if err == nil && order.Setup == "" {
		err = writeAgent(upper, order.Agent)
	}
	if err != nil {
		return err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.amend(m, func(record *protocol.Record) {
		record.HostKey, record.Size, record.Features, record.Image = hostKey, order.Size, order.Features, image.BaseName(release)
		record.Layers, record.Recipes = layers, order.Recipes
	})
}

// writeIdentity writes all that tells one machine from another, and returns its public host key.
func writeIdentity(upper string, record protocol.Record, authorizedKey string) (string, error) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return "", err
	}
	block, err := ssh.MarshalPrivateKey(private, "")
	if err != nil {
		return "", err
	}
	key, err := ssh.NewPublicKey(public)
	if err != nil {
		return "", err
	}
	hostKey := string(ssh.MarshalAuthorizedKey(key))
	id := make([]byte, 16)
	rand.Read(id)
	hosts := fmt.Sprintf("127.0.0.1 localhost\n::1 localhost ip6-localhost ip6-loopback\n%s %s\n", record.Address, record.Name)
	if err := os.MkdirAll(filepath.Join(upper, "root/.ssh"), 0o700); err != nil {
		return "", err
	}
	return strings.TrimSpace(hostKey), image.Write(upper,
		image.File{Path: "etc/hostname", Content: record.Name + "\n", Mode: 0o644},
		image.File{Path: "etc/hosts", Content: hosts, Mode: 0o644},
		image.File{Path: "etc/machine-id", Content: fmt.Sprintf("%x\n", id), Mode: 0o444},
		image.File{Path: "etc/ssh/ssh_host_ed25519_key", Content: string(pem.EncodeToMemory(block)), Mode: 0o600},
		image.File{Path: "etc/ssh/ssh_host_ed25519_key.pub", Content: hostKey, Mode: 0o644},
		image.File{Path: "root/.ssh/authorized_keys", Content: strings.TrimSpace(authorizedKey) + "\n", Mode: 0o600},
	)
}

// writeAgent spares a clone the upload of its agent over SSH.
func writeAgent(upper, program string) error {
	content, err := os.ReadFile(program)
	if err != nil {
		return err
	}
	return image.Write(upper, image.File{Path: fmt.Sprintf("%s/%x", programs.AgentFolder, sha256.Sum256(content)), Content: string(content), Mode: 0o700})
}

const setupUnit = `[Unit]
Description=First-boot script
ConditionPathExists=/root/.lipari-setup

[Service]
Type=oneshot
KillMode=process
ExecStart=/bin/sh /root/.lipari-setup
ExecStartPost=/bin/rm /root/.lipari-setup
`

// writeSetup has a script run at each boot until it succeeds. The network is up before a machine starts.
func writeSetup(upper, script string) error {
	if script == "" {
		return nil
	}
	return image.Write(upper,
		image.File{Path: "root/.lipari-setup", Content: script, Mode: 0o600},
		image.File{Path: "etc/systemd/system/lipari-setup.service", Content: setupUnit, Mode: 0o644},
		image.File{Path: "etc/systemd/system/multi-user.target.d/lipari-setup.conf", Content: "[Unit]\nWants=lipari-setup.service\n", Mode: 0o644},
	)
}

// makeSrvImage makes an empty filesystem in a sparse file. That reads as zeros, so none need be written.
func makeSrvImage(ctx context.Context, disk, sizeName string) error {
	size, _ := protocol.FindSize(sizeName)
	path := filepath.Join(disk, srvImage)
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, size.Disk)); err != nil {
		return fmt.Errorf("cannot make the volume: %w", err)
	}
	output, err := exec.CommandContext(ctx, "mkfs.ext4", "-q", "-m", "0", "-E", "lazy_itable_init=1,lazy_journal_init=1,nodiscard", path).CombinedOutput()
	if err != nil {
		return fmt.Errorf("cannot format the volume: %w: %s", err, output)
	}
	return nil
}

// removeDisk removes a stopped machine's files.
func removeDisk(disk string) error {
	if err := removeImage(filepath.Join(disk, srvImage)); err != nil {
		return err
	}
	return os.RemoveAll(disk)
}

// removeImage removes a filesystem's image, if there is one, once the kernel has let go of it.
func removeImage(path string) error {
	if _, err := os.Stat(path); err == nil {
		if err := awaitDetached(path); err != nil {
			return err
		}
	}
	return os.RemoveAll(path)
}

func awaitDetached(volume string) error {
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		devices, err := exec.Command("losetup", "--noheadings", "--output=NAME", "--associated", volume).Output()
		if err != nil {
			return fmt.Errorf("cannot list the loop devices: %w", err)
		}
		if len(devices) == 0 {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("%s still holds %s; unmount it wherever it was mounted by hand, and try again", strings.TrimSpace(string(devices)), volume)
		}
	}
}
