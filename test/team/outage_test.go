package team

import (
	"context"
	"fmt"
	"io"
	"net"
	"syscall"
	"testing"

	"github.com/lipari-deploy/lipari/internal/teamtest"
	"github.com/lipari-deploy/lipari/internal/testport"
)

// relay passes the connections to an address on to a server, until cut is called or the test ends.
func relay(t *testing.T, address, server string) (cut func()) {
	listener, err := net.Listen("tcp", address)
	must(t, err)
	ctx, cut := context.WithCancel(t.Context())
	context.AfterFunc(ctx, func() { listener.Close() })
	pass := func(from, to net.Conn) {
		defer to.Close()
		defer context.AfterFunc(ctx, func() { from.Close() })()
		_, _ = io.Copy(to, from)
	}
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			far, err := net.Dial("tcp", server)
			if err != nil {
				near.Close()
				continue
			}
			go pass(near, far)
			go pass(far, near)
		}
	}()
	return cut
}

func TestAControllerThatIsCutOffFromTemporalLetsGoAndLaterTakesPartAgain(t *testing.T) {
	t.Parallel()
	d, address := newDesk(t, "LIPARI_SIMULATED_PACE=1000"), testport.Address(t)
	cut := relay(t, address, teamtest.Temporal(t))
	c := d.with("LIPARI_TEMPORAL=" + address).serve()
	run, err := c.start(slowFarm)
	must(t, err)
	v := view(run, c)
	v.await("^step-waiting")
	cut()
	other := d.serve()
	eventually(t, "the other takes over", func() bool { return len(other.logged("run taken over")) > 0 })
	eventually(t, "the first lets go", func() bool { return len(c.logged("run handed over")) > 0 })
	var shown struct{ State string }
	if must(t, c.call("GET", fmt.Sprintf("/runs/%d", run), nil, &shown)); shown.State != "running" {
		t.Errorf("without Temporal, it shows the run as %q", shown.State)
	}
	relay(t, address, teamtest.Temporal(t))
	other.end(syscall.SIGTERM)
	eventually(t, "the first has the run again", func() bool { return len(c.logged("run taken over")) > 0 })
	must(t, c.call("POST", fmt.Sprintf("/runs/%d/cancel", run), members{}, nil))
	v.ends("cancelled", run, c)
}
