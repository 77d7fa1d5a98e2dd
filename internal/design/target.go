package design

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/lazy"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// TargetKinds lists the kinds of target, the default first.
func TargetKinds() []string { return []string{"local", "hosts", "aws", "openstack", "simulated"} }

// CheckTargetKind refuses a kind that does not exist. "" stands for the design's own.
func CheckTargetKind(kind string) error {
	if kind != "" && !slices.Contains(TargetKinds(), kind) {
		return fmt.Errorf("there is no target %s; %s", diag.Quote(kind), diag.Suggest(kind, TargetKinds()))
	}
	return nil
}

// cloudSettings lists the keys that each cloud takes, besides "transport".
var cloudSettings = map[string][]string{
	"aws":       {"region", "profile", "subnets", "burstable", "disk", "prices", "admin_from"},
	"openstack": {"cloud", "region", "network", "external_network", "access", "jump_host", "image", "image_13", "volume_type", "prices", "admin_from"},
}

const maxTargets = 8

// readTargets takes a kind, a map of kinds to their settings, or a map of names to either.
func readTargets(n yamlfile.Node, d *Design) {
	if n.Kind() != yamlfile.Map {
		d.Target = readTarget(n)
		return
	}
	for _, entry := range n.Entries() {
		var target Target
		switch name := entry.Key.Name(); {
		case name == "transport":
			entry.Key.Fail(`"transport" is a setting of one target`, "indent it under the target, as in {local: {transport: xmpp}}")
		case isKind(name) || !holdsTarget(entry.Value):
			entry.Key.Label = n.Label
			target = readKind(entry.Key, entry.Value)
		default:
			target = readTarget(entry.Value)
			target.Name = readName(entry.Key)
		}
		if target.Kind != "" {
			d.Targets = append(d.Targets, target)
		}
	}
	if len(d.Targets) == 1 && d.Targets[0].Name == "" {
		d.Target, d.Targets = d.Targets[0], nil
	}
	checkMix(n, d.Targets)
}

// holdsTarget tells a named target from a misspelt kind with its settings.
func holdsTarget(n yamlfile.Node) bool {
	if n.Kind() == yamlfile.Map {
		return slices.ContainsFunc(n.Keys(), isKind)
	}
	return n.Kind() == yamlfile.Scalar
}

func checkMix(n yamlfile.Node, targets []Target) {
	count := map[string]int{}
	for _, t := range targets {
		count[t.Kind]++
	}
	switch {
	case len(targets) > maxTargets:
		n.Fail(fmt.Sprintf("there are more targets than the limit of %d", maxTargets), "split the design")
	case len(targets) > 1 && count["local"] > 0:
		n.Fail("local machines have no route to those of another target", "give them a design of their own")
	case count["simulated"] > 0 && count["simulated"] < len(targets):
		n.Fail("simulated machines cannot work with real ones", "rehearse the whole design with --target simulated")
	}
}

// readTarget takes a kind alone, or a map of one kind to its settings.
func readTarget(n yamlfile.Node) Target {
	if n.Kind() != yamlfile.Map {
		kind := readKindName(n)
		if kind == "hosts" {
			n.Fail("the target names no hosts", "write it as {hosts: [web1, web2]}")
		}
		if kind == "" {
			return Target{}
		}
		return Target{Kind: kind, At: n.At}
	}
	entries := n.Entries()
	if len(entries) > 1 {
		entries[1].Key.Fail("a named target is of one kind", "indent its settings under the kind")
	}
	return readKind(entries[0].Key, entries[0].Value)
}

func readKind(key, settings yamlfile.Node) Target {
	t := Target{Kind: readKindName(key), At: key.At}
	switch keys := cloudSettings[t.Kind]; {
	case t.Kind == "":
		return Target{}
	case t.Kind == "local":
		fields := settings.Fields("mirror", "transport")
		t.Mirror, t.Transport = readMirror(fields.Get("mirror")), readTransport(fields.Get("transport"))
	case t.Kind == "hosts":
		t.Hosts = readHosts(settings)
	case IsCustomKind(t.Kind):
		readCustomSettings(settings, &t)
	case keys != nil:
		fields := settings.Fields(append(slices.Clone(keys), "transport")...)
		t.Transport = readTransport(fields.Get("transport"))
		for _, key := range keys {
			if n := fields.Get(key); n.Given() {
				t.Set(key, readCloudSetting(key, n))
			}
		}
	case len(settings.Entries()) > 0:
		settings.Fail(fmt.Sprintf("the target %q has no settings", t.Kind), "remove them")
	}
	return t
}

// Set gives one of a cloud's settings a value, without touching copies of the target.
func (t *Target) Set(key, value string) {
	settings := map[string]string{}
	maps.Copy(settings, t.Settings)
	settings[key] = value
	t.Settings = settings
}

func readCloudSetting(key string, n yamlfile.Node) string {
	switch key {
	case "burstable":
		return strconv.FormatBool(n.Bool())
	case "disk":
		size, ok := n.Size()
		if ok && (size < 8<<30 || size > 2047<<30) {
			n.Fail("a machine's disk must be from 8 GiB to 2047 GiB", "write a size such as 50GiB")
		}
		return fmt.Sprintf("%dGiB", (size+1<<30-1)>>30)
	case "access":
		return n.OneOf("floating", "provider", "jump")
	case "subnets", "admin_from":
		var items []string
		for _, item := range n.Items() {
			items = append(items, item.Token())
		}
		text := strings.Join(items, ",")
		if key == "subnets" {
			return strings.ReplaceAll(text, " ", "")
		}
		ranges, err := ParseRanges(text)
		if err != nil {
			n.Fail(err.Error(), "")
		}
		return ranges
	}
	return n.Token()
}

// ParseRanges reads addresses and ranges of them, separated by commas, and returns them in CIDR form.
func ParseRanges(text string) (string, error) {
	var ranges []string
	for _, item := range strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' }) {
		prefix, err := netip.ParsePrefix(item)
		if address, single := netip.ParseAddr(item); single == nil {
			prefix, err = address.Prefix(address.BitLen())
		}
		if err != nil || !prefix.Addr().Is4() {
			return "", fmt.Errorf("%q is not an IPv4 address or range; write one such as 203.0.113.0/24", item)
		}
		ranges = append(ranges, prefix.Masked().String())
	}
	if len(ranges) == 0 {
		return "", errors.New("no address is given; write a range such as 203.0.113.0/24")
	}
	return strings.Join(ranges, ","), nil
}

// ParseHosts reads destinations for ssh, separated by commas or spaces.
func ParseHosts(text string) ([]Host, error) {
	var hosts []Host
	for _, item := range strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' }) {
		if !destination().MatchString(item) {
			return nil, fmt.Errorf("%q is not a host as ssh takes one; write HOST or USER@HOST", item)
		}
		if host := (Host{SSH: item}); !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
		}
	}
	return hosts, nil
}

func checkPins(d *Design, problems *diag.List) {
	var names []string
	for _, t := range d.AllTargets() {
		names = append(names, t.ID())
	}
	for _, s := range d.Services {
		if s.Target != "" && !slices.Contains(names, s.Target) {
			problems.Add(s.TargetAt, fmt.Sprintf("this design has no target %q", s.Target),
				cmp.Or(diag.Suggest(s.Target, names), `name the targets under "target"`))
		}
	}
}

func readTransport(n yamlfile.Node) string {
	if n.OneOf("ssh", "xmpp") == "xmpp" {
		return "xmpp"
	}
	return ""
}

func readMirror(n yamlfile.Node) string {
	text := n.Token()
	if text == "" {
		return ""
	}
	address, err := url.Parse(text)
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" || strings.Contains(text, " ") {
		n.Fail("the mirror is not a web address", "write it as http://HOST/PATH or https://HOST/PATH")
		return ""
	}
	return text
}

// destination matches what ssh takes, and nothing that it could read as an option.
var destination = lazy.Regexp(`^(ssh://)?([A-Za-z0-9_][\w.-]*@)?[A-Za-z0-9_\[][\w.:\]-]*$`)

func readHosts(n yamlfile.Node) []Host {
	items := n.Items()
	if len(items) == 0 || len(items) > MaxHosts {
		n.Fail(fmt.Sprintf("the target needs from 1 to %d hosts", MaxHosts), "write it as {hosts: [web1, web2]}")
		return nil
	}
	var hosts []Host
	seen := map[string]bool{}
	for _, item := range items {
		host := readHost(item)
		switch {
		case !destination().MatchString(host.SSH):
			item.Fail("this is not a host as ssh takes one", "write HOST, USER@HOST or ssh://USER@HOST:PORT")
		case seen[host.SSH]:
			item.Fail(fmt.Sprintf("the host %q is listed twice", host.SSH), "list it once")
		default:
			seen[host.SSH] = true
			hosts = append(hosts, host)
		}
	}
	return hosts
}

func readHost(n yamlfile.Node) Host {
	if n.Kind() != yamlfile.Map {
		return Host{SSH: n.Token(), At: n.At}
	}
	fields := n.Fields("host", "address", "zone", "cost")
	host := Host{SSH: fields.Get("host").Token(), Address: fields.Get("address").Token(), Zone: fields.Get("zone").Name(), At: n.At}
	if _, err := netip.ParseAddr(host.Address); host.Address != "" && err != nil {
		fields.Get("address").Fail("this is not an IP address", "give the address at which the other hosts reach this one")
	}
	if cost := fields.Get("cost"); cost.Given() {
		host.Cents = readCents(cost, "a host's cost", 0)
	}
	return host
}

// CloudSettings lists the keys that a kind of cloud takes, besides "transport".
func CloudSettings(kind string) []string { return slices.Clone(cloudSettings[kind]) }
