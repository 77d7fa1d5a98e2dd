//go:build linux

package supervisor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/lipari-deploy/lipari/internal/provider/local/internal/cgroup"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/image"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/layer"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/mirror"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/network"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/protocol"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/relay"
)

const relayPort = 3142

// haltTime is how long a machine gets to shut down, short of the 90 seconds that systemd gives the
// supervisor.
const haltTime = 80 * time.Second

type supervisor struct {
	folder protocol.Folder
	owner  int
	group  cgroup.Group
	hub    *network.Hub
	relay  *relay.Relay
	images *image.Store
	layers layer.Store

	// life ends when the supervisor is to exit, which cancels every request and halts every machine.
	life context.Context
	end  context.CancelFunc
	// work is held for reading by each request, and for writing to shut down.
	work sync.RWMutex

	// chosen remembers the mirror for each value of the setting.
	choosing sync.Mutex
	chosen   map[string]mirror.Mirror

	// mutex guards machines, and the fields of each that say so.
	mutex    sync.Mutex
	machines map[string]*machine

	outlets outlets
	loops   loops
}

// serve is the supervisor's whole life.
func serve(folder protocol.Folder, cache string, owner int) error {
	if err := redirectOutput(folder.Log()); err != nil {
		return err
	}
	lock := lockOf(folder)
	if taken, err := lock.TryLock(); !taken {
		return errors.Join(errors.New("another supervisor has this deployment"), err)
	}
	defer lock.Close()
	s := &supervisor{folder: folder, owner: owner, layers: layer.In(cache), chosen: map[string]mirror.Mirror{}, machines: map[string]*machine{}}
	s.life, s.end = signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	// No further signal may cut the halt short.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	if err := s.open(cache); err != nil {
		return err
	}
	listener, err := folder.Listen(owner)
	if err != nil {
		return fmt.Errorf("cannot open the supervisor's socket: %w", err)
	}
	log.Printf("process %d supervises %s", os.Getpid(), folder.Unit())
	go s.watchFolder()
	go accept(listener, func(conn net.Conn) { s.answer(conn.(*net.UnixConn)) })

	<-s.life.Done()
	listener.Close()
	s.work.Lock()
	log.Print("halting")
	return s.close()
}

func redirectOutput(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND|syscall.O_NOFOLLOW, 0o644)
	if err != nil {
		return err
	}
	defer file.Close()
	return errors.Join(unix.Dup3(int(file.Fd()), 1, 0), unix.Dup3(int(file.Fd()), 2, 0))
}

// open clears what an earlier supervisor left running, and sets up all but the machines.
func (s *supervisor) open(cache string) (err error) {
	if s.group, err = cgroup.OfUnit(s.folder.Unit()); err != nil {
		return err
	}
	// The machines of a supervisor that was killed are shutting down by themselves.
	if err := s.clearGroups(); err != nil {
		return err
	}
	images, packages, scratch := filepath.Join(cache, "images"), filepath.Join(cache, "packages"), scratchOf(s.folder, cache)
	for path, mode := range map[string]os.FileMode{
		s.folder.Records(): 0o755, s.folder.Disks(): 0o700, images: 0o700, packages: 0o700, filepath.Dir(scratch): 0o700,
		string(s.layers): 0o755,
	} {
		if err := claim(path, mode); err != nil {
			return err
		}
	}
	if err := errors.Join(os.RemoveAll(scratch), os.Mkdir(scratch, 0o700)); err != nil {
		return err
	}
	if s.hub, err = network.NewHub(); err != nil {
		return err
	}
	listener, err := s.hub.Listen(relayPort)
	if err != nil {
		return err
	}
	s.relay = relay.New(s.life, packages, scratch)
	go func() { log.Print((&http.Server{Handler: s.relay, ReadHeaderTimeout: time.Minute}).Serve(listener)) }()
	s.images = &image.Store{
		Folder: images, Scratch: scratch, Layers: s.layers, Group: s.group,
		Network: s.hub.Namespace, Relay: s.relay, RelayURL: "http://" + listener.Addr().String(),
	}
	s.loadMachines()
	s.loadOutlets()
	return nil
}

// scratchOf returns the folder of the cache that holds a supervisor's unfinished downloads and images.
func scratchOf(folder protocol.Folder, cache string) string {
	return filepath.Join(cache, "scratch", folder.Unit())
}

// claim makes a folder for root, or checks that the one there is root's. A system's files include
// set-user-id programs and devices, which no other user may reach.
func claim(path string, mode os.FileMode) error {
	if err := os.Mkdir(path, mode); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	var status syscall.Stat_t
	if err := syscall.Lstat(path, &status); err != nil || status.Mode&syscall.S_IFMT != syscall.S_IFDIR || status.Uid != 0 {
		return fmt.Errorf("%s is not a folder that belongs to root; move it away", path)
	}
	// Permissions that the folder would hand down must not find their way into a machine.
	_ = unix.Removexattr(path, "system.posix_acl_default")
	return os.Chmod(path, mode)
}

// watchFolder ends a supervisor whose folder was deleted, since nothing could reach it again.
func (s *supervisor) watchFolder() {
	for range time.Tick(2 * time.Second) {
		if _, err := os.Stat(s.folder.Lock()); errors.Is(err, fs.ErrNotExist) {
			s.end()
			return
		}
	}
}

// clearGroups gives the machines time to halt, and then removes every cgroup that the supervisor made.
func (s *supervisor) clearGroups() error {
	ctx, cancel := context.WithTimeout(context.Background(), haltTime)
	defer cancel()
	var failures error
	for _, group := range s.group.Children() {
		if err := group.AwaitEmpty(ctx); err != nil {
			log.Print(err)
		}
		failures = errors.Join(failures, group.Remove())
	}
	if cgroup.SystemdRuns() {
		return failures
	}
	return errors.Join(failures, s.group.Remove())
}

// close leaves only the machines' files. The caller has ended life, and holds work.
func (s *supervisor) close() error {
	s.closeEndpoints()
	ctx, cancel := context.WithTimeout(context.Background(), haltTime)
	defer cancel()
	return errors.Join(s.clearGroups(), s.relay.Drain(ctx), os.RemoveAll(s.images.Scratch))
}
