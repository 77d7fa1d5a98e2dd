// Package client does through a server's HTTP API what the assistant does in this process. Its
// methods have the contracts of the assistant's, errors included, unless they say otherwise.
package client

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/design"
)

// Options say how to reach a server.
type Options struct {
	// URL is where the server's pages are.
	URL, Token string
	// CAFile holds, as PEM, the authorities to trust in place of the system's.
	CAFile string
	// AllowClearText lets the token go over plain HTTP to another host.
	AllowClearText bool
	// Notice is told of what is no error yet, such as a connection that is being made again.
	Notice func(string)
	// PackTemplate is the method of an assistant on this host.
	PackTemplate func(*design.Original) ([]byte, error)
}

// A Client is safe for concurrent use.
type Client struct {
	options Options
	http    *http.Client
	// pause is the time between attempts to reconnect, and patience how long they go on.
	pause, patience time.Duration
	// silence is how long a stream may bring nothing: three of the server's heartbeats. A host that
	// dies closes no connection.
	silence time.Duration

	mu sync.Mutex
	// planned holds what asked for each plan, by its fingerprint, since the server keeps no plan.
	planned map[string]order
	// ends holds how the following of each run ended.
	ends map[int64]ending
	// typed holds the answers to drafts by their questions, since the server gives no secret back.
	typed map[string]string
}

// New checks the options, and sends nothing yet.
func New(options Options) (*Client, error) {
	address, err := url.Parse(options.URL)
	switch {
	// The URL is not repeated, as it may hold a token.
	case err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https":
		return nil, refusef("the server's URL must be such as https://lipari.example.org")
	case address.User != nil || address.RawQuery+address.Fragment != "":
		return nil, refusef(`the server's URL cannot hold a password or a "?"; give only its address, and the token in LIPARI_TOKEN`)
	case address.Scheme == "http" && !isLoopback(address.Hostname()) && !options.AllowClearText:
		return nil, refusef("cannot send the token to %s: anyone on the network can read plain HTTP; use https or an SSH tunnel, or set LIPARI_ALLOW_CLEAR_TEXT=true", address.Host)
	case options.Token == "":
		return nil, refusef("cannot use %s without a token; set LIPARI_TOKEN", address.Host)
	case strings.ContainsFunc(options.Token, func(r rune) bool { return r < ' ' }):
		return nil, refusef("LIPARI_TOKEN holds more than one line; set it to the token alone")
	}
	options.URL = strings.TrimSuffix(strings.TrimRight(address.String(), "/"), apiPrefix)
	transport := http.DefaultTransport.(*http.Transport).Clone()
	if options.CAFile != "" {
		authorities, err := readAuthorities(options.CAFile)
		if err != nil {
			return nil, err
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: authorities}
	}
	return &Client{
		options: options, pause: time.Second, patience: 5 * time.Minute, silence: 45 * time.Second,
		http:    &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
		planned: map[string]order{}, ends: map[int64]ending{}, typed: map[string]string{},
	}, nil
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

func readAuthorities(file string) (*x509.CertPool, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, refusef("cannot read LIPARI_SERVER_CA: %v", err)
	}
	authorities := x509.NewCertPool()
	if !authorities.AppendCertsFromPEM(text) {
		return nil, refusef("cannot use %s as LIPARI_SERVER_CA: it holds no certificate; give a PEM file", file)
	}
	return authorities, nil
}

func refusef(format string, args ...any) error {
	return &assistant.Refusal{Message: fmt.Sprintf(format, args...)}
}

// open makes a request, and returns the body of a reply that is a success.
func (c *Client) open(ctx context.Context, method, path, accept string, body []byte) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.options.URL+apiPrefix+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.options.Token)
	request.Header.Set("Lipari-Front-End", "terminal")
	request.Header.Set("Accept", accept)
	if body != nil {
		request.Header.Set("Content-Type", jsonType)
	}
	if len(body) > largeBody {
		request.Header.Set("Expect", "100-continue") // so that a refusal is read, and not lost with the connection
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, c.unreachable(ctx, err)
	}
	if response.StatusCode < http.StatusMultipleChoices {
		return response.Body, nil
	}
	defer response.Body.Close()
	return nil, c.refused(response)
}

const (
	apiPrefix = "/api/v1"
	jsonType  = "application/json"
	largeBody = 1 << 20
)

// read is open for a reply that is wanted whole.
func (c *Client) read(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	reply, err := c.open(ctx, method, path, jsonType, body)
	if err != nil {
		return nil, err
	}
	defer reply.Close()
	data, err := io.ReadAll(reply)
	if err != nil {
		return nil, c.unreachable(ctx, err)
	}
	return data, nil
}

func call[Reply any](ctx context.Context, c *Client, method, path string, body []byte) (reply Reply, err error) {
	data, err := c.read(ctx, method, path, body)
	if err == nil && json.Unmarshal(data, &reply) != nil {
		err = fmt.Errorf("cannot read the reply of %s: it is not that of Lipari's API; check the server's URL", c.options.URL)
	}
	return reply, err
}

func get[Reply any](ctx context.Context, c *Client, path string) (Reply, error) {
	return call[Reply](ctx, c, http.MethodGet, path, nil)
}

func post[Reply, Request any](ctx context.Context, c *Client, path string, request Request) (reply Reply, err error) {
	body, err := json.Marshal(request)
	if err != nil {
		return reply, err
	}
	return call[Reply](ctx, c, http.MethodPost, path, body)
}

func deploymentPath(name string) string { return "/deployments/" + url.PathEscape(name) }
