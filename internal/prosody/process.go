package prosody

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

const (
	// processFile holds Prosody's process id and the fingerprint of what it started with. Prosody
	// inherits a lock on it, so the id is never that of a process which took its place.
	processFile = "process.lock"

	startTime, stopTime = time.Minute, 10 * time.Second
	largestLog          = 4 << 20
)

// Installed returns an error that says how to install Prosody, if it is missing.
func Installed() error {
	if _, err := exec.LookPath("prosody"); err != nil {
		return errors.New(`the program prosody is not installed; on Debian or Ubuntu, run "sudo apt install prosody"`)
	}
	return nil
}

func (s *Server) running() bool {
	probe := flock.New(s.path(processFile))
	defer probe.Close()
	free, err := probe.TryRLock()
	return err == nil && !free
}

// Process returns the id of the running server, or 0.
func (s *Server) Process() int {
	id, _ := s.process()
	return id
}

func (s *Server) process() (id int, fingerprint string) {
	if data, err := os.ReadFile(s.path(processFile)); err == nil && s.running() {
		_, _ = fmt.Sscan(string(data), &id, &fingerprint) // It is empty while the server is being started.
	}
	return id, fingerprint
}

// ensure has the server answer with the newest settings, which another process may have changed. The
// caller has its turn.
func (s *Server) ensure(ctx context.Context) error {
	current, err := s.readSettings()
	if err != nil {
		return err
	}
	if err := s.certify(current); err != nil {
		return err
	}
	config, err := s.config(current)
	if err != nil {
		return err
	}
	certificate, err := os.ReadFile(s.path(serverCertificate))
	if err != nil {
		return err
	}
	wanted := fmt.Sprintf("%x", sha256.Sum256(slices.Concat(config, plugin, certificate)))
	if _, fingerprint := s.process(); fingerprint != wanted {
		if err := s.stop(ctx); err != nil {
			return err
		}
		if err := s.start(current, config, wanted); err != nil {
			return err
		}
	}
	return s.awaitPorts(ctx, current)
}

func (s *Server) start(c settings, config []byte, fingerprint string) error {
	if err := Installed(); err != nil {
		return err
	}
	for _, address := range c.listeners() {
		listener, err := net.Listen("tcp", address)
		if err != nil {
			return fmt.Errorf("%w; its clients expect that port, so end the program that has it, or change it in %s", err, s.path(settingsFile))
		}
		listener.Close()
	}
	if err := errors.Join(replaceFile(s.path(configFile), config), replaceFile(s.path(pluginFolder, "mod_lipari.lua"), plugin)); err != nil {
		return err
	}
	output, err := s.openLog()
	if err != nil {
		return err
	}
	defer output.Close()
	lock, err := os.OpenFile(s.path(processFile), os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	command := exec.Command("prosody", "-F", "--config", s.path(configFile))
	command.Dir, command.Env = s.path(dataFolder), []string{"PATH=" + os.Getenv("PATH")}
	command.Stdout, command.Stderr, command.ExtraFiles = output, output, []*os.File{lock}
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := command.Start(); err != nil {
		return err
	}
	go func() { _ = command.Wait() }() // The log tells how it ended.
	_, err = fmt.Fprintln(lock, command.Process.Pid, fingerprint)
	return err
}

func (s *Server) openLog() (*os.File, error) {
	if info, err := os.Stat(s.LogFile()); err == nil && info.Size() > largestLog {
		if err := os.Rename(s.LogFile(), s.LogFile()+".old"); err != nil {
			return nil, err
		}
	}
	return os.OpenFile(s.LogFile(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
}

func (s *Server) awaitPorts(ctx context.Context, c settings) error {
	silent := []string{join(loopback, c.ClientPort), join(loopback, c.WebPort), join(loopback, c.ComponentPort)}
	err := await(ctx, startTime, "Prosody to listen", func() bool {
		silent = slices.DeleteFunc(silent, func(address string) bool {
			conn, err := net.DialTimeout("tcp", address, time.Second)
			return err == nil && conn.Close() == nil
		})
		return len(silent) == 0 || !s.running()
	})
	if err == nil && len(silent) > 0 {
		err = errors.New("it ended as it started")
	}
	if err != nil && ctx.Err() == nil {
		log, _ := os.ReadFile(s.LogFile())
		lines := strings.Split(string(bytes.TrimSpace(log)), "\n")
		return fmt.Errorf("%w; %s ends:\n%s", err, s.LogFile(), strings.Join(lines[max(0, len(lines)-8):], "\n"))
	}
	return err
}

// stop returns once no server runs. The caller has its turn.
func (s *Server) stop(ctx context.Context) (err error) {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		if id := s.Process(); id > 0 {
			_ = syscall.Kill(id, signal) // It may have just ended.
		}
		if err = await(ctx, stopTime, "Prosody to end", func() bool { return !s.running() }); err == nil || ctx.Err() != nil {
			break
		}
	}
	return err
}
