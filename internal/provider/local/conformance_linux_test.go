package local_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/local"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/protocol"
	"github.com/lipari-deploy/lipari/internal/providertest"
)

func TestTheLocalProviderConforms(t *testing.T) {
	options := realOptions(t)
	providertest.Run(t, providertest.Subject{
		Live: true,
		New:  func(*testing.T) launcher.Provider { return local.New(options) },
		Stop: func(t *testing.T, machine launcher.Machine) { halt(t, options, machine) },
	})
}

// halt signals the container of a machine, which it finds in the machine's own cgroup.
func halt(t *testing.T, options local.Options, machine launcher.Machine) {
	r := &rig{T: t, Provider: local.New(options)}
	unit := protocol.Folder(filepath.Join(options.Home, machine.Deployment)).Unit()
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		line, _ := os.ReadFile(process + "/cmdline")
		groups, _ := os.ReadFile(process + "/cgroup")
		if strings.Contains(string(groups), unit) && strings.Contains(string(line), "\x00--machine="+machine.Name+"\x00") {
			r.signal("TERM", filepath.Base(process))
		}
	}
	r.eventually("the machine to halt", func() bool {
		machines, err := r.List(t.Context(), machine.Deployment)
		return err == nil && slices.ContainsFunc(machines, func(m launcher.Machine) bool { return m.Name == machine.Name && !m.Running })
	})
}

func TestSetupRunsOnceAndAForwardOutlivesTheSupervisor(t *testing.T) {
	r := newRig(t, realOptions(t))
	var visits atomic.Int32
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "visit ", visits.Add(1)) }))
	defer host.Close()
	inside, err := r.Forward(t.Context(), deployment, host.Listener.Addr().String())
	r.must(err)
	visit := fmt.Sprintf(`bash -c 'exec 3<>/dev/tcp/%s; printf "GET / HTTP/1.0\r\n\r\n" >&3; tail -n 1 <&3'`, strings.Replace(inside, ":", "/", 1))
	order := r.order("one")
	order.Setup = visit + " >>/root/seen"
	for _, next := range []string{"visit 2", "visit 3"} {
		machine, err := r.Boot(t.Context(), order, nil)
		r.must(err)
		r.expect(machine, "systemctl is-system-running --wait >/dev/null || true; cat /root/seen; test ! -e /root/.lipari-setup", "visit 1")
		r.expect(machine, visit, next)
		r.signalSupervisor("TERM")
	}
	r.releaseAndCheck()
}
