package inventory

import (
	"net"
	"strconv"
	"strings"
)

// An Endpoint is a public port of an instance.
type Endpoint struct {
	Instance string `json:"instance"`
	Service  string `json:"service"`
	Machine  string `json:"machine"`
	Port     int    `json:"port"`
	Scheme   string `json:"scheme"`
	// Host is the public host and port, once it is known.
	Host string `json:"host,omitempty"`
	// Domains are the names that it answers.
	Domains []string `json:"domains,omitempty"`
	// Unlisted marks a further TCP port of a public port, which is open but is not shown as a URL.
	Unlisted bool `json:"unlisted,omitempty"`
}

// Key implements Record.
func (e *Endpoint) Key() string { return e.Instance + ":" + strconv.Itoa(e.Port) }

// URL is where users reach the endpoint by its address.
func (e *Endpoint) URL() string {
	usual := map[string]string{"http": ":80", "https": ":443"}[e.Scheme]
	return e.Scheme + "://" + strings.TrimSuffix(e.Host, usual)
}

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
