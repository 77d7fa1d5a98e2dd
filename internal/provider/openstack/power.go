package openstack

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/servers"

	"github.com/lipari-deploy/lipari/internal/provider/openstack/internal/api"
)

const (
	statusBuild = "BUILD"
	statusError = "ERROR"

	bootLimit = 20 * time.Minute
	// showLimit is how long Nova may deny a server that it has accepted.
	showLimit = time.Minute
)

var errFault = errors.New("the cloud reports a fault in its server")

func isRunning(server servers.Server) bool {
	return slices.Contains([]string{"ACTIVE", "MIGRATING", "PASSWORD", "VERIFY_RESIZE"}, server.Status)
}

// awaitRunning starts the server if it has stopped. It returns its last known state, with errFault if
// that is ERROR.
func (d deployment) awaitRunning(ctx context.Context, server servers.Server, waiting func(string)) (servers.Server, error) {
	if isRunning(server) {
		return server, nil
	}
	started, told := time.Now(), ""
	tell := func(cause string) {
		if cause != told {
			told = cause
			waiting(cause)
		}
	}
	err := api.Await(ctx, bootLimit, func() (bool, error) {
		now, err := servers.Get(ctx, d.Compute, server.ID).Extract()
		if api.Is(err, http.StatusNotFound) && time.Since(started) < showLimit {
			tell("waiting for OpenStack to show server " + server.Name)
			return false, nil
		} else if err != nil {
			return false, err
		}
		switch server = *now; {
		case isRunning(server):
			return true, nil
		case server.Status == statusError:
			return false, errFault
		case server.Status == statusBuild:
			tell("waiting for OpenStack to build server " + server.Name)
			return false, nil
		}
		tell(fmt.Sprintf("waiting for server %s, which is %s, to start", server.Name, server.Status))
		return false, d.wake(ctx, server)
	})
	if errors.Is(err, api.ErrTooLong) {
		err = fmt.Errorf("%w: server %s is still %s; try again to go on waiting", err, server.Name, server.Status)
	}
	return server, err
}

// wake leaves a request that is lost, or that meets another, to the next look at the server.
func (d deployment) wake(ctx context.Context, server servers.Server) (err error) {
	if server.TaskState != "" {
		return nil
	}
	switch server.Status {
	case "SHUTOFF":
		err = servers.Start(ctx, d.Compute, server.ID).Err
	case "PAUSED":
		err = servers.Unpause(ctx, d.Compute, server.ID).Err
	case "SUSPENDED":
		err = servers.Resume(ctx, d.Compute, server.ID).Err
	case "SHELVED", "SHELVED_OFFLOADED":
		err = servers.Unshelve(ctx, d.Compute, server.ID, servers.UnshelveOpts{}).Err
	case "RESCUE":
		return fmt.Errorf("server %s is being rescued; end that with `openstack server unrescue %s`", server.Name, server.ID)
	}
	if api.InDoubt(err) || api.Is(err, http.StatusConflict) && !api.Says(err, "locked") {
		return nil
	}
	return err
}
