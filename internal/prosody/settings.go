package prosody

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net"
	"os"
	"strings"
	"sync/atomic"

	"github.com/lipari-deploy/lipari/internal/lazy"
	"github.com/lipari-deploy/lipari/internal/secret"
)

const (
	settingsFile = "server.json"
	loopback     = "127.0.0.1"
	// Ports are drawn at random from below those of outgoing connections and of local endpoints, so
	// one is unlikely to be taken while its server is stopped.
	firstPort, portCount = 10000, 10000
)

// Ports follow each other from a random start, so that two servers of one process, neither of which
// listens yet, are never given the same.
var (
	portOffset = rand.IntN(portCount)
	portsDrawn atomic.Int32
)

var hostPattern = lazy.Regexp(`^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?(\.[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?)*$`)

type settings struct {
	Domain          string `json:"domain"`
	Listen          string `json:"listen"`
	Address         string `json:"address"`
	ClientPort      int    `json:"client_port"`
	WebPort         int    `json:"web_port"`
	ComponentPort   int    `json:"component_port"`
	ComponentSecret string `json:"component_secret"`
}

func (s settings) machines() string  { return "machines." + s.Domain }
func (s settings) assistant() string { return "assistant." + s.Domain }
func (s settings) rooms() string     { return "rooms." + s.Domain }
func (s settings) uploads() string   { return "uploads." + s.Domain }

func (s settings) host() string {
	if net.ParseIP(s.Listen).IsUnspecified() {
		return cmp.Or(s.Address, loopback)
	}
	return cmp.Or(s.Address, s.Listen)
}

// interfaces always cover loopback, to which local machines are forwarded whatever Listen becomes.
func (s settings) interfaces() []string {
	if s.Listen == loopback || s.Listen == "0.0.0.0" {
		return []string{s.Listen}
	}
	return []string{s.Listen, loopback}
}

func (s settings) check() error {
	switch {
	case !hostPattern().MatchString(s.Domain) || len(s.Domain) > 64 || net.ParseIP(s.Domain) != nil:
		return fmt.Errorf("%.80q is not a domain: use a name such as chat.example.org, of at most 64 characters", s.Domain)
	case net.ParseIP(s.Listen) == nil:
		return fmt.Errorf("cannot listen on %.80q: give an IP address of this host with no port, or 0.0.0.0 for all", s.Listen)
	case s.Address != "" && net.ParseIP(s.Address) == nil && !hostPattern().MatchString(s.Address):
		return fmt.Errorf("%.80q is not an address: give this host's name or IP address, with no port", s.Address)
	}
	return nil
}

func (s *Server) readSettings() (settings, error) {
	var read settings
	data, err := os.ReadFile(s.path(settingsFile))
	if err != nil {
		return read, err
	}
	if err = json.Unmarshal(data, &read); err == nil {
		err = read.check()
	}
	if err != nil {
		return read, fmt.Errorf("cannot read %s: %w", s.path(settingsFile), err)
	}
	return read, nil
}

// settle applies options to the remembered settings, and remembers the outcome.
func (s *Server) settle(options Options) (settings, error) {
	before, err := s.readSettings()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return before, err
	}
	choose := func(given, variable, remembered string) string {
		return cmp.Or(strings.ToLower(strings.TrimSpace(cmp.Or(given, os.Getenv(variable)))), remembered)
	}
	after := before
	after.Domain = choose(options.Domain, "LIPARI_XMPP_DOMAIN", cmp.Or(before.Domain, "lipari.localhost"))
	after.Listen = choose(options.Listen, "LIPARI_XMPP_LISTEN", cmp.Or(before.Listen, loopback))
	after.Address = choose(options.Address, "LIPARI_XMPP_ADDRESS", before.Address)
	after.ComponentSecret = cmp.Or(before.ComponentSecret, secret.Generate(32).Reveal())
	if err := after.check(); err != nil {
		return after, err
	}
	if before.Domain != "" && after.Domain != before.Domain {
		return after, fmt.Errorf("its accounts belong to %s, so it cannot become %s; use another LIPARI_HOME", before.Domain, after.Domain)
	}
	if err := after.choosePorts(); err != nil || after == before {
		return after, err
	}
	data, err := json.MarshalIndent(after, "", "  ")
	if err != nil {
		return after, err
	}
	return after, replaceFile(s.path(settingsFile), append(data, '\n'))
}

// choosePorts fills in the ports that are not set. It also proves that Listen is this host's.
func (s *settings) choosePorts() error {
	probe, err := net.Listen("tcp", join(s.Listen, 0))
	if err != nil {
		return fmt.Errorf("%w; set LIPARI_XMPP_LISTEN to an address of this host", err)
	}
	probe.Close()
	for _, port := range []*int{&s.ClientPort, &s.WebPort, &s.ComponentPort} {
		for attempt := 0; *port == 0; attempt++ {
			candidate := firstPort + (portOffset+int(portsDrawn.Add(1)))%portCount
			listener, err := net.Listen("tcp", join(s.Listen, candidate))
			if err == nil {
				defer listener.Close()
				*port = candidate
			} else if attempt == 100 {
				return fmt.Errorf("cannot find a free port: %w", err)
			}
		}
	}
	return nil
}

func (s settings) listeners() []string {
	addresses := []string{join(loopback, s.ComponentPort)}
	for _, host := range s.interfaces() {
		addresses = append(addresses, join(host, s.ClientPort), join(host, s.WebPort))
	}
	return addresses
}
