package design

import (
	"fmt"
	"math"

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
	MaxServices   = 2500
	MaxReplicas   = 1000 // of one service
	MaxRules      = 1000 // of placement, in all
	MaxHosts      = 1000
	MaxNameLength = 32
)

var limits = yamlfile.Limits{Bytes: MaxFileSize, Depth: MaxNesting, Values: MaxValues}

var topKeys = []string{
	"version",
	"name",
	"domain",
	"dns",
	"target",
	"system",
	"services",
	"placement",
	"survive",
	"budget",
	"repair",
	"protect",
	"colleagues",
	"alerts",
	"allow_clear_text",
	"policy",
	BackupsName,
	InputsName,
	OutputsName,
	WorkflowsName,
}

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
	f, err := yamlfile.Parse(file, data, limits)
	if err != nil {
		return nil, err
	}
	d := &Design{File: file, Source: f.Source}
	top := f.Root().Fields(topKeys...)
	if f.Root().Kind() != yamlfile.Map {
		return d, f.Problems.Err()
	}
	if err := checkVersion(top.Get("version")); err != nil {
		return nil, err
	}
	d.Name = readDeploymentName(top.Get("name"), file)
	readTargets(top.Get("target"), d)
	d.System = readSystem(top.Get("system"))
	d.AllowClearText = top.Get("allow_clear_text").Bool()
	d.Services = readServices(top.Get("services"))
	d.Domains = readDomains(top.Get("domain"))
	checkDomains(d, &f.Problems)
	d.DNS = readDNS(top.Get("dns"))
	readInterface(top, d, &f.Problems)
	checkPins(d, &f.Problems)
	readPlacement(top.Get("placement"), d)
	d.Survive, d.Budget = readSurvive(top.Get("survive")), readBudget(top.Get("budget"))
	d.AutomaticRepair = top.Get("repair").OneOf("manual", "automatic") == "automatic"
	d.Protect = top.Get("protect").Bool()
	readAlerts(top.Get(AlertsName), d, &f.Problems)
	d.Colleagues = readColleagues(top.Get("colleagues"))
	d.Backups = readBackups(top.Get(BackupsName), d.Services)
	d.Policy = readPolicy(top.Get("policy"), f.Source)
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

func readBudget(n yamlfile.Node) Budget {
	if !n.Given() {
		return Budget{}
	}
	return Budget{Cents: readCents(n, "a budget", 1), At: n.At}
}

// maxPrice bounds a monthly price, which keeps the solver's sums exact.
const maxPrice = 1e8

// readCents reads a price of at least the given hundredths.
func readCents(n yamlfile.Node, what string, least int64) int64 {
	price, ok := n.Number()
	cents := int64(math.Round(min(price, maxPrice) * 100))
	if ok && (cents < least || price > maxPrice) {
		n.Fail(fmt.Sprintf("%s must be from %s to %d a month", what, units.FormatCents(least), int(maxPrice)), "write a number such as 50 or 12.50")
		return 0
	}
	return cents
}

func readSurvive(n yamlfile.Node) Survive {
	if loss := n.OneOf("machine", "zone"); loss != "" {
		return Survive{Loss: loss, At: n.At}
	}
	return Survive{}
}
