package test

import (
	"bufio"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lipari-deploy/lipari/internal/certificate"
)

// frontTransport reaches every name at 127.0.0.1, as a browser does those under .localhost.
func frontTransport(t *testing.T, authority string) *http.Transport {
	t.Helper()
	roots := x509.NewCertPool()
	if authority != "" && !roots.AppendCertsFromPEM([]byte(authority)) {
		t.Fatalf("this is no certificate: %q", authority)
	}
	transport := &http.Transport{
		TLSClientConfig: &tls.Config{RootCAs: roots},
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			_, port, _ := net.SplitHostPort(address)
			return new(net.Dialer).DialContext(ctx, network, "127.0.0.1:"+port)
		},
	}
	t.Cleanup(transport.CloseIdleConnections)
	return transport
}

// frontURLs lists the endpoints that have a name, one for each replica of its front.
func frontURLs(t *testing.T, s status, name string) []string {
	t.Helper()
	var urls []string
	for _, e := range s.Endpoints {
		if parsed, err := url.Parse(e.URL); err == nil && parsed.Hostname() == name {
			urls = append(urls, e.URL)
		}
	}
	if len(urls) == 0 {
		t.Fatalf("no endpoint among %v has the name %s", s.Endpoints, name)
	}
	return urls
}

// A frontAnswer is what is left of a response once it is closed.
type frontAnswer struct {
	Header     http.Header
	TLS        *tls.ConnectionState
	ProtoMajor int
}

// frontAsk posts to the test's site, and returns an answer that is good.
func frontAsk(transport http.RoundTripper, address, body string, header http.Header) (*frontAnswer, error) {
	request, err := http.NewRequest(http.MethodPost, address, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	if header != nil {
		request.Header = header
	}
	response, err := (&http.Client{Transport: transport, Timeout: time.Minute}).Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s answered %s", address, response.Status)
	}
	return &frontAnswer{response.Header, response.TLS, response.ProtoMajor}, errors.Join(err, response.Body.Close())
}

// frontUnderLoad makes a change while visitors post to each site, which no balancer tries twice.
func frontUnderLoad(t *testing.T, transport http.RoundTripper, sites []string, change func()) {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	var visitors sync.WaitGroup
	defer visitors.Wait()
	defer stop()
	for i := range 2 * len(sites) {
		visitors.Go(func() {
			answered := 0
			for ; ctx.Err() == nil; answered++ {
				if _, err := frontAsk(transport, sites[i/2]+"/slow", "form", nil); err != nil {
					t.Errorf("a request was lost: %v", err)
					return
				}
			}
			t.Logf("%s answered %d requests", sites[i/2], answered)
		})
	}
	change()
}

// frontEchoes upgrades a connection as a WebSocket does, and talks through it.
func frontEchoes(t *testing.T, transport http.RoundTripper, site string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, site, nil)
	must(t, err)
	request.Header = http.Header{
		"Connection": {"Upgrade"}, "Upgrade": {"websocket"}, "Sec-Websocket-Version": {"13"}, "Sec-Websocket-Key": {"AAAAAAAAAAAAAAAAAAAAAA=="},
	}
	response, err := transport.RoundTrip(request)
	must(t, err)
	defer response.Body.Close()
	socket, upgraded := response.Body.(io.ReadWriter)
	if !upgraded {
		t.Fatalf("%s answered an upgrade with %s", site, response.Status)
	}
	replies := bufio.NewReader(socket)
	for _, line := range []string{"one\n", "two\n"} {
		_, err := io.WriteString(socket, line)
		must(t, err)
		if got, err := replies.ReadString('\n'); got != line {
			t.Fatalf("%s echoed %q, %v; want %q", site, got, err, line)
		}
	}
}

// frontIssue signs a certificate that began so many days ago and has so many left. Without an
// authority it is its own.
func frontIssue(t *testing.T, authority, authorityKey string, age, left int, names ...string) (chain, key string) {
	t.Helper()
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	leaf := &x509.Certificate{
		Subject: pkix.Name{CommonName: names[0]}, DNSNames: names, BasicConstraintsValid: true, IsCA: authority == "",
		NotBefore: time.Now().AddDate(0, 0, -age), NotAfter: time.Now().AddDate(0, 0, left).Add(time.Hour),
	}
	key, err = certificate.FormatKey(private)
	must(t, err)
	parent := leaf
	if authority == "" {
		authorityKey = key
	} else {
		parents, err := certificate.ReadChain(authority)
		must(t, err)
		parent = parents[0]
	}
	signer, err := certificate.ReadKey(authorityKey)
	must(t, err)
	der, err := x509.CreateCertificate(rand.Reader, leaf, parent, private.Public(), signer)
	must(t, err)
	return certificate.Chain{{Raw: der}}.String() + "\n", key + "\n"
}
