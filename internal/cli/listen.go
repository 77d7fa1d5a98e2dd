package cli

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/web"
)

// The default is a name rather than 127.0.0.1, where local deployments have their endpoints: a browser
// sends a host's cookies to all of its ports.
const defaultHost, defaultPort = "localhost", "7070"

// listenOptions say where "serve" is reached.
type listenOptions struct {
	address, url, certificate, key string
}

func (o *listenOptions) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&o.address, "listen", "", "listen on `ADDRESS` (default "+defaultHost+":"+defaultPort+", or a free port if that is busy)")
	flags.StringVar(&o.url, "url", "", "the `URL` that browsers use, if they come by another name or through a proxy")
	flags.StringVar(&o.certificate, "tls-cert", "", "serve HTTPS with the PEM certificate in `FILE`")
	flags.StringVar(&o.key, "tls-key", "", "the `FILE` with that certificate's key")
}

// inClear reports whether other hosts can reach the address without TLS.
func (o *listenOptions) inClear(address net.Addr) bool {
	return o.certificate == "" && !address.(*net.TCPAddr).IP.IsLoopback()
}

func (o *listenOptions) listen() (net.Listener, web.Options, error) {
	var site web.Options
	public, err := o.publicURL()
	if err != nil {
		return nil, site, err
	}
	secure, err := o.tlsConfig()
	if err != nil {
		return nil, site, err
	}
	listener, host, err := o.bind()
	if err != nil {
		return nil, site, err
	}
	bound := listener.Addr().(*net.TCPAddr)
	if name, _ := os.Hostname(); bound.IP.IsUnspecified() {
		host = cmp.Or(name, defaultHost)
	}
	site = web.Options{URL: url.URL{Scheme: "http", Host: net.JoinHostPort(host, strconv.Itoa(bound.Port))}, Hosts: []string{host}}
	if secure != nil {
		listener, site.URL.Scheme = tls.NewListener(listener, secure), "https"
		site.Hosts = append(site.Hosts, secure.Certificates[0].Leaf.DNSNames...)
	}
	if public != nil {
		site.URL = *public
	}
	return listener, site, nil
}

func (o *listenOptions) bind() (listener net.Listener, host string, err error) {
	address := cmp.Or(o.address, defaultPort)
	if _, err := strconv.Atoi(address); err == nil {
		address = net.JoinHostPort(defaultHost, address)
	}
	if host, _, err = net.SplitHostPort(address); err != nil {
		return nil, "", usagef("--listen takes HOST:PORT, such as %s:%s, and not %q", defaultHost, defaultPort, address)
	}
	listener, err = net.Listen("tcp", address)
	if o.address == "" && errors.Is(err, syscall.EADDRINUSE) {
		listener, err = net.Listen("tcp", net.JoinHostPort(host, "0"))
	}
	if err != nil {
		return nil, "", fmt.Errorf("cannot listen on %s: %w; give another address with --listen", address, cmp.Or(errors.Unwrap(err), err))
	}
	return listener, host, nil
}

func (o *listenOptions) publicURL() (*url.URL, error) {
	if o.url == "" {
		return nil, nil
	}
	u, err := url.Parse(o.url)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || strings.Trim(u.Path, "/") != "" {
		return nil, usagef("--url takes an address with no path, such as https://lipari.example.org, and not %q", o.url)
	}
	return &url.URL{Scheme: u.Scheme, Host: u.Host}, nil
}

func (o *listenOptions) tlsConfig() (*tls.Config, error) {
	switch {
	case o.certificate == "" && o.key == "":
		return nil, nil
	case o.certificate == "" || o.key == "":
		return nil, usagef("--tls-cert and --tls-key go together")
	}
	pair, err := tls.LoadX509KeyPair(o.certificate, o.key)
	if err != nil {
		return nil, usagef("cannot load the certificate %s with the key %s: %v", o.certificate, o.key, err)
	}
	return &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12, NextProtos: []string{"h2", "http/1.1"}}, nil
}
