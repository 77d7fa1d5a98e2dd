//go:build linux

package openstack_test

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/lipari-deploy/lipari/internal/provider/openstack"
	"github.com/lipari-deploy/lipari/internal/providertest"
	"github.com/lipari-deploy/lipari/test/internal/faults"
)

func TestTheProviderConforms(t *testing.T) {
	onlyInFull(t)
	p := newProject(t)
	providertest.Run(t, p.subject())
	p.wantOnly(t, nil)
}

func TestTheProviderConformsOnAFaultyCloud(t *testing.T) {
	p := newProject(t)
	f := p.behind(t, faults.Options{Seed: 1, Hook: showServersLate(), Rules: []faults.Rule{
		{Fault: faults.Lost, Share: 0.2, Match: isChange},
		{Fault: faults.FailedAfter, Share: 0.15, Match: isChange},
		{Fault: faults.Throttled, Share: 0.06},
		{Fault: faults.Failed, Share: 0.04},
		{Fault: faults.Lost, Share: 0.03},
	}})
	providertest.Run(t, p.subject())
	p.wantOnly(t, nil)
	if injected := f.injected(); len(injected) < 4 {
		t.Errorf("only these faults were injected: %v", injected)
	}
}

// showServersLate denies every server for the first two looks after one is made.
func showServersLate() faults.Hook {
	var denials atomic.Int32
	return func(request faults.Request, forward func(faults.Request) faults.Reply) faults.Reply {
		switch {
		case creates(request, "servers"):
			denials.Store(2)
		case request.Method != http.MethodGet || !strings.Contains(request.Target, "/servers/") || denials.Add(-1) < 0:
		case strings.Contains(request.Target, "/servers/detail"):
			return jsonReply(http.StatusOK, `{"servers": []}`)
		default:
			return jsonReply(http.StatusNotFound, `{"itemNotFound": {"code": 404, "message": "Instance could not be found."}}`)
		}
		return forward(request)
	}
}

// wantOneOfEach checks a deployment of one machine with a network of its own.
func (p *project) wantOneOfEach(t *testing.T) {
	t.Helper()
	var kinds []string
	for _, name := range p.remains(t, "") {
		kinds = append(kinds, strings.Fields(name)[0])
	}
	if !slices.Equal(kinds, []string{"floatingips", "networks", "ports", "routers", "security_groups", "servers", "subnets"}) {
		t.Errorf("want one of each, but the project has %q", p.remains(t, ""))
	}
}

// Each run is ended as its first change takes effect, before it can hear of that.
func TestARunKilledAfterEachChangeIsAdopted(t *testing.T) {
	p := newProject(t)
	var kill atomic.Pointer[context.CancelFunc]
	p.behind(t, faults.Options{Hook: func(request faults.Request, forward func(faults.Request) faults.Reply) faults.Reply {
		reply := forward(request)
		if isChange(request) {
			(*kill.Load())()
		}
		return reply
	}})
	persist := func(run func(context.Context) error) (kills int) {
		for ; kills < 30; kills++ {
			ctx, cancel := context.WithCancel(t.Context())
			kill.Store(&cancel)
			if err := run(ctx); ctx.Err() == nil {
				must(t, err)
				break
			}
		}
		return kills
	}
	order := p.order(t, "small")
	kills := persist(func(ctx context.Context) error {
		_, err := up(ctx, openstack.New(openstack.Options{}), order)
		return err
	})
	if kills != 9 {
		t.Errorf("%d changes were made, want a group, rule, network, subnet, router, link, port, server and address", kills)
	}
	p.wantOneOfEach(t)
	persist(func(ctx context.Context) error { return openstack.New(openstack.Options{}).Release(ctx, p.deployment) })
	p.wantOnly(t, nil)
}

// A gateway gives up on the first request of each kind, which the service then carries out just before
// the second.
func TestARequestCarriedOutLateLeavesNoTwin(t *testing.T) {
	p := newProject(t)
	var seen sync.Map
	p.behind(t, faults.Options{Hook: func(request faults.Request, forward func(faults.Request) faults.Reply) faults.Reply {
		if slices.ContainsFunc([]string{"networks", "ports", "servers", "floatingips"}, func(kind string) bool { return creates(request, kind) }) {
			count, _ := seen.LoadOrStore(request.Target, new(atomic.Int32))
			switch count.(*atomic.Int32).Add(1) {
			case 1:
				return faults.Reply{Status: http.StatusGatewayTimeout}
			case 2:
				forward(request)
			}
		}
		return forward(request)
	}})
	machine, err := up(t.Context(), openstack.New(openstack.Options{}), p.order(t, "small"))
	must(t, err)
	p.wantOneOfEach(t)
	if server := p.named(t, "servers", p.deployment, "m1"); !machine.Running || p.named(t, "ports", p.deployment, "m1").Device != server.ID {
		t.Errorf("the server that was kept, %+v, does not have the port", server)
	}
	p.release(t)
}
