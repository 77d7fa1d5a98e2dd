package cli

import (
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestListeningRefusesBadOptionsByName(t *testing.T) {
	busy := httptest.NewServer(nil)
	defer busy.Close()
	for want, options := range map[string]listenOptions{
		"takes HOST:PORT":             {address: "localhost"},
		"address already in use":      {address: busy.Listener.Addr().String()},
		"--url takes":                 {url: "https://example.org/lipari"},
		"go together":                 {key: "key.pem"},
		"cannot load the certificate": {certificate: "none.pem", key: "none.pem"},
	} {
		if _, _, err := options.listen(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", options, err, want)
		}
	}
}

func TestABusyDefaultPortGivesWayToAFreeOneOnLoopback(t *testing.T) {
	var options listenOptions
	for range 2 {
		listener, site, err := options.listen()
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		if options.inClear(listener.Addr()) || site.URL.Hostname() != "localhost" {
			t.Errorf("listening on %s as %s", listener.Addr(), &site.URL)
		}
	}
	if !options.inClear(&net.TCPAddr{IP: net.IPv4zero}) {
		t.Error("plain HTTP on every interface earns no warning")
	}
}

func TestACertificateMakesItHTTPS(t *testing.T) {
	donor := httptest.NewTLSServer(nil)
	defer donor.Close()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), "both.pem")
	both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	if err := os.WriteFile(file, both, 0o600); err != nil {
		t.Fatal(err)
	}
	listener, site, err := (&listenOptions{address: "127.0.0.1:0", certificate: file, key: file}).listen()
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() { _ = http.Serve(listener, http.NotFoundHandler()) }()
	response, err := donor.Client().Get(site.URL.String())
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if response.TLS == nil {
		t.Errorf("%s is not served with TLS", &site.URL)
	}
}
