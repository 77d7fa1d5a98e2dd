// Package faults is a reverse proxy that makes an HTTP API misbehave as clouds do. It knows no
// cloud's protocol: a Hook adds what depends on one, such as late visibility and capacity errors.
package faults

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"sync"
)

// A Fault is one way to misbehave.
type Fault string

// A throttled or failed request never reaches the API. The other two take effect, and then the
// connection is cut or the reply is replaced by a server error.
const (
	Throttled   Fault = "throttled"
	Failed      Fault = "failed"
	Lost        Fault = "lost"
	FailedAfter Fault = "failed after taking effect"
)

// mostInARow bounds the faults that one request meets, so that a client which retries gets through.
const mostInARow = 2

// A Request is an HTTP request, read whole. Target is its path and query.
type Request struct {
	Method, Host, Target string
	Header               http.Header
	Body                 []byte
}

// A Reply is an HTTP response, read whole.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// A Hook stands between the faults and the API. It may answer by itself, or call forward any
// number of times and change what comes back. It is called concurrently.
type Hook func(request Request, forward func(Request) Reply) Reply

// A Rule injects a fault into a share, from 0 to 1, of the requests that it matches.
type Rule struct {
	Fault Fault
	Share float64
	// Match is nil for all requests, and Times is 0 for no limit.
	Match func(Request) bool
	Times int
}

// Options set up a Proxy.
type Options struct {
	// Upstream is the API's scheme, host and port. It sees the Host header that the client sent.
	Upstream string
	Seed     uint64
	// Rules are tried in order, and the first that fires wins.
	Rules []Rule
	Hook  Hook
	// Refusal words a fault in the API's protocol. Without it, they are a bare 429 and 503.
	Refusal func(Request, Fault) Reply
}

// A Proxy is an http.Handler.
type Proxy struct {
	options   Options
	transport http.Transport

	mu       sync.Mutex
	random   *rand.Rand
	fired    []int
	inARow   map[string]int
	injected map[Fault]int
}

// New returns a proxy.
func New(options Options) *Proxy {
	if options.Hook == nil {
		options.Hook = func(request Request, forward func(Request) Reply) Reply { return forward(request) }
	}
	if options.Refusal == nil {
		options.Refusal = bareRefusal
	}
	return &Proxy{
		options:   options,
		transport: http.Transport{DisableKeepAlives: true, DisableCompression: true},
		random:    rand.New(rand.NewPCG(options.Seed, 0)),
		fired:     make([]int, len(options.Rules)),
		inARow:    map[string]int{},
		injected:  map[Fault]int{},
	}
}

// Injected counts the faults so far.
func (p *Proxy) Injected() map[Fault]int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return maps.Clone(p.injected)
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	request := Request{Method: r.Method, Host: r.Host, Target: r.URL.RequestURI(), Header: r.Header, Body: body}
	fault := p.draw(request)
	var reply Reply
	if fault != Throttled && fault != Failed {
		reply = p.options.Hook(request, p.forward)
	}
	if fault == Lost {
		panic(http.ErrAbortHandler)
	}
	if fault != "" {
		reply = p.options.Refusal(request, fault)
	}
	maps.Copy(w.Header(), reply.Header)
	w.Header().Del("Content-Length")
	w.WriteHeader(reply.Status)
	_, _ = w.Write(reply.Body)
}

// draw returns the fault that a request meets, or "".
func (p *Proxy) draw(request Request) Fault {
	p.mu.Lock()
	defer p.mu.Unlock()
	key := fmt.Sprintf("%s %s %s", request.Method, request.Target, request.Body)
	for i, rule := range p.options.Rules {
		spent := p.inARow[key] >= mostInARow || rule.Times > 0 && p.fired[i] >= rule.Times
		if spent || rule.Match != nil && !rule.Match(request) || p.random.Float64() >= rule.Share {
			continue
		}
		p.fired[i]++
		p.inARow[key]++
		p.injected[rule.Fault]++
		return rule.Fault
	}
	delete(p.inARow, key)
	return ""
}

// forward outlives the client's connection, as a request to a cloud does.
func (p *Proxy) forward(request Request) Reply {
	outgoing, err := http.NewRequest(request.Method, p.options.Upstream+request.Target, bytes.NewReader(request.Body))
	if err != nil {
		return badGateway(err)
	}
	maps.Copy(outgoing.Header, request.Header)
	outgoing.Header.Del("Accept-Encoding")
	outgoing.Host = request.Host
	response, err := p.transport.RoundTrip(outgoing)
	if err != nil {
		return badGateway(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return badGateway(err)
	}
	return Reply{Status: response.StatusCode, Header: response.Header, Body: body}
}

func badGateway(err error) Reply {
	return Reply{Status: http.StatusBadGateway, Body: []byte(err.Error())}
}

func bareRefusal(_ Request, fault Fault) Reply {
	if fault == Throttled {
		return Reply{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"0"}}}
	}
	return Reply{Status: http.StatusServiceUnavailable}
}
