//go:build linux

// Package openstack_test runs the provider against a real control plane: Debian's Keystone, Glance,
// Placement, Neutron and Nova, whose hypervisor only pretends.
package openstack_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/lipari-deploy/lipari/test/internal/rig"
)

// hosts are where lab/settings.py has the services listen.
var hosts = map[string]string{
	"keystone": "127.0.0.1:25000", "glance": "127.0.0.1:29292", "placement": "127.0.0.1:28778",
	"neutron": "127.0.0.1:29696", "nova": "127.0.0.1:28774",
}

func TestMain(m *testing.M) { os.Exit(rig.Main(withLab{m})) }

type withLab struct{ tests *testing.M }

func (w withLab) Run() int {
	l := &lab{cache: filepath.Join(os.Getenv("LIPARI_CACHE"), "openstack-bookworm"), ended: make(chan string, len(hosts))}
	defer l.stop()
	if err := l.start(); err != nil {
		fmt.Println("cannot start OpenStack:", err)
		l.printLogs()
		return 1
	}
	status := w.tests.Run()
	if status != 0 {
		l.printLogs()
	}
	return status
}

// A lab is the running services, on a copy of the cached databases.
type lab struct {
	cache, state string
	processes    []*os.Process
	ended        chan string
}

func (l *lab) start() (err error) {
	if _, err := os.Stat(filepath.Join(l.cache, "stamp")); err != nil {
		return fmt.Errorf("%w; run scripts/clouds/openstack.sh first", err)
	}
	if l.state, err = os.MkdirTemp("", "lipari-openstack-"); err != nil {
		return err
	}
	if err := os.CopyFS(l.state, os.DirFS(filepath.Join(l.cache, "state"))); err != nil {
		return err
	}
	// Nova reports its hosts to Placement as it starts.
	for _, wave := range [][]string{{"keystone", "placement", "glance", "neutron"}, {"nova"}} {
		for _, service := range wave {
			err = errors.Join(err, l.launch(service))
		}
		for _, service := range wave {
			if err == nil {
				err = l.await(service)
			}
		}
		if err != nil {
			return err
		}
	}
	return seed(context.Background())
}

func (l *lab) launch(service string) error {
	log, err := os.Create(filepath.Join(l.state, service+".log"))
	if err != nil {
		return err
	}
	defer log.Close()
	enter, err := filepath.Abs("lab/enter.sh")
	if err != nil {
		return err
	}
	command := exec.Command(enter, filepath.Join(l.cache, "root"), l.state, "serve.py", service)
	command.Stdout, command.Stderr = log, log
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := command.Start(); err != nil {
		return err
	}
	l.processes = append(l.processes, command.Process)
	go func() { l.ended <- fmt.Sprintf("%s ended: %v", service, command.Wait()) }()
	return nil
}

func (l *lab) await(service string) error {
	for deadline := time.After(5 * time.Minute); ; {
		if conn, err := net.Dial("tcp", hosts[service]); err == nil {
			return conn.Close()
		}
		select {
		case news := <-l.ended:
			l.ended <- news
			return errors.New(news)
		case <-deadline:
			return fmt.Errorf("%s does not listen", service)
		case <-time.After(200 * time.Millisecond):
		}
	}
}

func (l *lab) stop() {
	for _, process := range l.processes {
		_ = process.Kill()
	}
	for range l.processes {
		<-l.ended
	}
	_ = os.RemoveAll(l.state)
}

func (l *lab) printLogs() {
	for service := range hosts {
		log, _ := os.ReadFile(filepath.Join(l.state, service+".log"))
		fmt.Printf("--- the end of %s's log\n%s\n", service, log[max(len(log)-1500, 0):])
	}
}
