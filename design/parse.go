package design

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/units"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// Version is the newest version of the file format.
const Version = 1

// The limits of a design. Size, nesting and values count with every alias written out.
const (
	MaxFileSize   = 1 << 20
	MaxNesting    = 16
	MaxValues     = 100_000
	MaxServices   = 500
	MaxReplicas   = 1000 // of one service
	MaxRules      = 1000 // apart and together, in all
	MaxNameLength = 32
)

// Read parses a design file, and stops reading one that is larger than MaxFileSize.
func Read(path string) (*Design, error) {
	data, err := yamlfile.ReadFile(path, MaxFileSize)
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// Parse reads a design. Its error is a diag.List of all the problems. If the YAML itself could be
// read, and is not of a newer version, it also returns the parts of the design that are sound.
func Parse(file string, data []byte) (*Design, error) {
	f, err := yamlfile.Parse(file, data, yamlfile.Limits{Bytes: MaxFileSize, Depth: MaxNesting, Values: MaxValues})
	if err != nil {
		return nil, err
	}
	d := &Design{File: file, Source: f.Source}
	top := f.Root().Fields("version", "name", "target", "services", "placement")
	if f.Root().Kind() != yamlfile.Map {
		return d, f.Problems.Err()
	}
	if err := checkVersion(top.Get("version")); err != nil {
		return nil, err
	}
	d.Name = readDeploymentName(top.Get("name"), file)
	d.Target = readTarget(top.Get("target"))
	d.Services = readServices(top.Get("services"))
	d.Apart, d.Together = readPlacement(top.Get("placement"))
	if len(d.Services) == 0 && len(f.Problems) == 0 {
		top.Get("services").Fail("the design has no services", `name at least one under "services"; "lipari catalog list" shows what there is`)
	}
	return d, f.Problems.Err()
}

// checkVersion returns an error for a newer format, in which any other problem may be none.
func checkVersion(n yamlfile.Node) error {
	text := n.Token()
	version, err := units.ParseNumber(text)
	switch {
	case text == "" || version == Version:
	case err == nil && version > Version:
		return diag.Error(n.At, fmt.Sprintf("the design is of version %v, and this Lipari reads version %d", version, Version), "upgrade Lipari")
	default:
		n.Fail("there is no such version of the design format", fmt.Sprintf(`write "version: %d"`, Version))
	}
	return nil
}

func readDeploymentName(n yamlfile.Node, file string) string {
	if n.Given() {
		return readName(n)
	}
	name := nameFromFile(file)
	if name == "" {
		n.Fail("the design has no name, and the file's name cannot serve as one", `add a line such as "name: blog"`)
	}
	return name
}

var (
	targets       = []string{"local", "simulated"}
	futureTargets = []string{"aws", "openstack", "hosts"}
)

func readTarget(n yamlfile.Node) Target {
	if n.Kind() != yamlfile.Map {
		return readTargetKind(n)
	}
	entries := n.Entries()
	if len(entries) == 0 {
		return Target{}
	}
	if len(entries) > 1 {
		entries[1].Key.Fail("several targets are not supported by this version", "keep one, with its settings indented below it")
	}
	kind, settings := entries[0].Key, entries[0].Value
	kind.Label = n.Label
	target := readTargetKind(kind)
	switch {
	case target.Kind == "local":
		target.Mirror = readMirror(settings.Fields("mirror").Get("mirror"))
	case target.Kind != "" && len(settings.Entries()) > 0:
		settings.Fail(fmt.Sprintf("the target %q has no settings", target.Kind), "remove them")
	}
	return target
}

func readTargetKind(n yamlfile.Node) Target {
	if name := n.Name(); slices.Contains(futureTargets, name) {
		n.Fail(fmt.Sprintf("the target %q is not supported by this version", name), "choose from "+strings.Join(targets, ", "))
	} else if kind := n.OneOf(targets...); kind != "" {
		return Target{Kind: kind, At: n.At}
	}
	return Target{}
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
