package inventory

import (
	"net"
	"strings"
)

// URLs lists where users reach the endpoint: under each of its domains, or else at its address.
func (e *Endpoint) URLs() []string {
	if len(e.Domains) == 0 {
		return []string{e.URL()}
	}
	urls := make([]string, len(e.Domains))
	for i, domain := range e.Domains {
		urls[i] = e.URLUnder(domain)
	}
	return urls
}

// URLUnder is the endpoint's URL with a name in place of its address. It keeps a port that is not
// the scheme's own, such as one that is forwarded to a local machine.
func (e *Endpoint) URLUnder(domain string) string {
	named := Endpoint{Scheme: e.Scheme, Host: domain}
	if _, port, err := net.SplitHostPort(e.Host); err == nil {
		named.Host = net.JoinHostPort(domain, port)
	}
	return named.URL()
}

// HostOf is the host and port of one of the endpoint's URLs.
func (e *Endpoint) HostOf(url string) string { return strings.TrimPrefix(url, e.Scheme+"://") }
