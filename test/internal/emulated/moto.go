//go:build linux

package emulated

import (
	"bytes"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/lipari-deploy/lipari/test/internal/faults"
)

// motoGaps makes up for two ways in which moto differs from AWS: it cannot list an API's
// authorizers, and it keeps a function's first destinations when given others.
type motoGaps struct {
	// mu has moto take one request at a time, since it does not guard its state.
	mu sync.Mutex
	// authorizers holds the ids that were made, by the path of their collection.
	authorizers map[string][]string
}

func (g *motoGaps) fill(request faults.Request, forward func(faults.Request) faults.Reply) faults.Reply {
	g.mu.Lock()
	defer g.mu.Unlock()
	ask := func(method, target string) faults.Reply {
		return forward(faults.Request{Method: method, Host: request.Host, Target: target, Header: request.Header})
	}
	collection := strings.HasSuffix(request.Target, "/authorizers")
	if collection && request.Method == http.MethodGet {
		var items [][]byte
		for _, id := range g.authorizers[request.Target] {
			if found := ask(http.MethodGet, request.Target+"/"+id); found.Status == http.StatusOK {
				items = append(items, found.Body)
			}
		}
		return faults.Reply{Status: http.StatusOK, Body: slices.Concat([]byte(`{"items":[`), bytes.Join(items, []byte(",")), []byte("]}"))}
	}
	if request.Method == http.MethodPut && strings.HasSuffix(request.Target, "/event-invoke-config") {
		ask(http.MethodDelete, request.Target)
	}
	reply := forward(request)
	var made struct{ AuthorizerID string }
	if collection && json.Unmarshal(reply.Body, &made) == nil && made.AuthorizerID != "" {
		g.authorizers[request.Target] = append(g.authorizers[request.Target], made.AuthorizerID)
	}
	return reply
}
