package design

import (
	"bytes"
	"fmt"
	"net/netip"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// Who keeps the DNS records of a design's domains.
const (
	DNSRoute53 = "route53" // Lipari writes them
	DNSManual  = "manual"  // the user does, and Lipari waits for them
	DNSNone    = "none"    // Lipari only prints them
)

const (
	defaultDNSWait = 15 * time.Minute
	maxDNSWait     = 24 * time.Hour
	maxNameServers = 13
	nameServerPort = 53
)

// DNS says how the records of the domains come to be.
type DNS struct {
	// Provider is one of the DNS constants, or is empty if it follows from the target.
	Provider string
	// Profile names AWS credentials, and Zone a hosted zone. Either may be empty.
	Profile, Zone string
	// Replace lets Lipari write over a record that it did not write.
	Replace bool
	// NameServers are asked in place of the domain's own.
	NameServers []netip.AddrPort
	// Patience is nil for the default.
	Patience *time.Duration
	At       diag.Position
}

// Wait is for how long a run waits until the records are seen.
func (d DNS) Wait() time.Duration {
	if d.Patience == nil {
		return defaultDNSWait
	}
	return *d.Patience
}

func readDNS(n yamlfile.Node) DNS {
	if !n.Given() {
		return DNS{}
	}
	providers := []string{DNSRoute53, DNSManual, DNSNone}
	if n.Kind() != yamlfile.Map {
		return DNS{Provider: n.OneOf(providers...), At: n.At}
	}
	fields := n.Fields("provider", "profile", "zone", "replace", "wait", "name_servers")
	d := DNS{
		Provider: fields.Get("provider").OneOf(providers...), Profile: fields.Get("profile").Token(), Zone: readZone(fields.Get("zone")),
		Replace: fields.Get("replace").Bool(), NameServers: readNameServers(fields.Get("name_servers")), Patience: readWait(fields.Get("wait")), At: n.At,
	}
	for _, key := range []string{"profile", "zone", "replace"} {
		switch given := fields.Get(key); {
		case !given.Given() || key == "replace" && !d.Replace:
		case d.Provider == "":
			d.Provider = DNSRoute53
		case d.Provider != DNSRoute53:
			given.Fail(fmt.Sprintf("%q is for Route 53, and the provider is %s", key, d.Provider), `remove it, or write "provider: route53"`)
		}
	}
	return d
}

func readZone(n yamlfile.Node) string {
	id := strings.TrimPrefix(strings.ToUpper(n.Token()), "/HOSTEDZONE/")
	if len(id) > 32 || strings.Trim(id, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789") != "" {
		n.Fail(diag.Quote(n.Token())+" is not the id of a hosted zone", "write one such as Z0123456789ABCDEFGHIJ, or leave it out")
		return ""
	}
	return id
}

func readWait(n yamlfile.Node) *time.Duration {
	if !n.Given() {
		return nil
	}
	units := strings.NewReplacer(" ", "", "minutes", "m", "minute", "m", "mins", "m", "min", "m", "seconds", "s", "sec", "s", "hours", "h", "hour", "h",
		"false", "0", "no", "0", "off", "0")
	wait, err := time.ParseDuration(units.Replace(n.Name()))
	if err != nil || wait < 0 || wait > maxDNSWait {
		n.Fail(n.Label+" must be a time of at most 24h", "write it with a unit, as in 30m or 2h, or 0 not to wait")
		return nil
	}
	return &wait
}

func readNameServers(n yamlfile.Node) []netip.AddrPort {
	var servers []netip.AddrPort
	for i, item := range n.Items() {
		if i == maxNameServers {
			item.Fail(fmt.Sprintf("there are more name servers than the limit of %d", maxNameServers), "list fewer")
			break
		}
		server, err := netip.ParseAddrPort(item.Token())
		if address, notBare := netip.ParseAddr(item.Token()); notBare == nil {
			server, err = netip.AddrPortFrom(address, nameServerPort), nil
		}
		if err != nil || server.Port() == 0 {
			item.Fail(diag.Quote(item.Token())+" is not the address of a name server", "write an IP address, as in 192.0.2.53 or 192.0.2.53:5353")
			continue
		}
		servers = append(servers, server)
	}
	return servers
}

func writeDNS(out *bytes.Buffer, d DNS) {
	var fields []string
	for _, field := range [][2]string{{"provider", d.Provider}, {"profile", d.Profile}, {"zone", d.Zone}} {
		if field[1] != "" {
			fields = append(fields, field[0]+": "+yamlfile.Quote(field[1]))
		}
	}
	if d.Replace {
		fields = append(fields, "replace: true")
	}
	if d.Patience != nil {
		fields = append(fields, "wait: "+d.Patience.String())
	}
	if len(d.NameServers) > 0 {
		fields = append(fields, "name_servers: ["+join(d.NameServers, func(s netip.AddrPort) string { return "'" + s.String() + "'" })+"]")
	}
	switch {
	case len(fields) == 1 && d.Provider != "":
		fmt.Fprintf(out, "dns: %s\n", d.Provider)
	case len(fields) > 0:
		fmt.Fprintf(out, "dns: {%s}\n", strings.Join(fields, ", "))
	}
}
