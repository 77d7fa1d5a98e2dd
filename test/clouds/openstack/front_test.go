//go:build linux

package openstack_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/test/internal/faults"
)

// A front is a proxy before each service that the provider uses, with the catalog changed to match.
type front struct {
	proxies []*faults.Proxy
	servers map[string]*httptest.Server
}

func newFront(t *testing.T, options faults.Options, serve func(http.Handler) *httptest.Server) *front {
	t.Helper()
	f := &front{servers: map[string]*httptest.Server{}}
	inner := options.Hook
	options.Hook = func(request faults.Request, forward func(faults.Request) faults.Reply) faults.Reply {
		redirected := func(request faults.Request) faults.Reply { return f.redirect(request, forward(request)) }
		if inner == nil {
			return redirected(request)
		}
		return inner(request, redirected)
	}
	for _, service := range []string{"keystone", "glance", "neutron", "nova"} {
		options.Upstream = "http://" + hosts[service]
		options.Seed++
		proxy := faults.New(options)
		f.proxies, f.servers[service] = append(f.proxies, proxy), serve(proxy)
		t.Cleanup(f.servers[service].Close)
	}
	return f
}

// redirect also mends the scheme of links to next pages, which the services take to be http.
func (f *front) redirect(request faults.Request, reply faults.Reply) faults.Reply {
	for service, server := range f.servers {
		if isLogin(request) {
			reply.Body = bytes.ReplaceAll(reply.Body, []byte("http://"+hosts[service]), []byte(server.URL))
		}
		reply.Body = bytes.ReplaceAll(reply.Body, []byte("http://"+server.Listener.Addr().String()), []byte(server.URL))
	}
	return reply
}

func (f *front) identity() string { return f.servers["keystone"].URL + "/v3" }

// behind makes the project's providers go through a new front.
func (p *project) behind(t *testing.T, options faults.Options) *front {
	t.Helper()
	f := newFront(t, options, httptest.NewServer)
	p.useIdentity(t, f.identity(), "")
	return f
}

func (f *front) injected() map[faults.Fault]int {
	total := map[faults.Fault]int{}
	for _, proxy := range f.proxies {
		for fault, n := range proxy.Injected() {
			total[fault] += n
		}
	}
	return total
}

func isLogin(request faults.Request) bool { return strings.HasSuffix(request.Target, "/auth/tokens") }

func isChange(request faults.Request) bool {
	return request.Method != http.MethodGet && !isLogin(request)
}

func creates(request faults.Request, kind string) bool {
	return request.Method == http.MethodPost && strings.HasSuffix(request.Target, "/"+kind)
}

func jsonReply(status int, body string) faults.Reply {
	return faults.Reply{Status: status, Header: http.Header{"Content-Type": {"application/json"}}, Body: []byte(body)}
}
