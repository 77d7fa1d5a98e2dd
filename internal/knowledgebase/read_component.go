package knowledgebase

import (
	"fmt"
	"math"
	"path"
	"slices"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/units"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

const (
	defaultSystem = "debian-12"
	maxReplicas   = 1000
	maxPort       = 65535
	maxCount      = 1_000_000
)

var fileLimits = yamlfile.Limits{Bytes: 256 << 10, Depth: 16, Values: 20_000}

var topKeys = []string{
	"name",
	"title",
	"summary",
	"description",
	"featured",
	"managed",
	"systems",
	"architectures",
	"resources",
	"machine",
	"listens",
	"logs",
	"conflicts",
	"replicas",
	"everywhere",
	"data",
	"goal",
	"variables",
	"refuse",
	"provides",
	"requires",
	"states",
	"peers",
	"drain",
	"always_leave",
	"operations",
	"backup",
	"restore",
	"import",
	"snippets",
}

// A reader builds one component, and keeps what is needed to check it once all of it, and all the
// other components, have been read.
type reader struct {
	component *Component
	folder    *folder
	// file is nil if component.yaml could not be read.
	file *yamlfile.File
	// ports and requirements hold the nodes of Provides and Requires, by name.
	ports, requirements map[string]yamlfile.Fields
	sends               map[string][]yamlfile.Entry
	templates           []placedTemplate
	outputs             []string
	// unparsed says that a template is missing from templates.
	unparsed bool
}

func readComponent(name string, f *folder) *reader {
	at := diag.Position{File: f.shown(componentFile), Line: 1, Column: 1}
	r := &reader{
		component:    &Component{Name: name, Title: name, At: at},
		folder:       f,
		ports:        map[string]yamlfile.Fields{},
		requirements: map[string]yamlfile.Fields{},
		sends:        map[string][]yamlfile.Entry{},
	}
	if !f.readAll() {
		return r
	}
	data, ok := f.files[componentFile]
	if !ok {
		f.problems.Add(diag.Position{File: f.path}, "the folder has no "+componentFile, "give the component's file exactly that name")
		return r
	}
	file, err := yamlfile.Parse(at.File, data, fileLimits)
	if err == nil && file.Root().Kind() != yamlfile.Map {
		file.Root().Entries()
		err = file.Problems.Err()
	}
	if err != nil {
		f.record(err)
		return r
	}
	r.file, r.component.Files = file, f.files
	r.read(file.Root().Fields(topKeys...))
	return r
}

// read takes each part after those that it may name.
func (r *reader) read(top yamlfile.Fields) {
	c := r.component
	r.readIdentity(top)
	r.readManaged(top)
	r.readFootprint(top)
	c.Replicas = readReplicas(top.Get("replicas"))
	r.readEverywhere(top)
	if c.Managed != "" {
		c.Systems, c.Replicas.Max = nil, 1
	}
	c.Variables = readVariables(top.Get("variables"))
	c.Refusals = r.readRefusals(top.Get("refuse"))
	for _, entry := range top.Get("requires").Entries() {
		c.Requires = append(c.Requires, r.readRequirement(entry))
	}
	for _, entry := range top.Get("provides").Entries() {
		c.Provides = append(c.Provides, r.readPort(entry))
	}
	c.Logs = readLogs(top.Get("logs"))
	r.readLifecycle(top)
	r.readBackup(top)
	r.readImports(top)
	r.readSnippets(top)
	slices.Sort(c.Listens)
	c.Listens = slices.Compact(c.Listens)
}

func (r *reader) readIdentity(top yamlfile.Fields) {
	c := r.component
	if name := top.Get("name"); name.Name() != "" && name.Name() != c.Name {
		name.Fail(fmt.Sprintf("the component is named %s, but its folder %q", diag.Quote(name.Name()), c.Name), "give both the same name")
	} else if !componentName.pattern().MatchString(c.Name) {
		name.Fail(diag.Quote(c.Name)+" cannot be the name of a component", componentName.rule)
	}
	if title := prose(top.Get("title")); title != "" {
		c.Title = title
	}
	c.Summary, c.Description = prose(top.Get("summary")), prose(top.Get("description"))
	c.Featured = top.Get("featured").Int(0, maxCount)
}

// readFootprint reads what the component needs and takes of a machine.
func (r *reader) readFootprint(top yamlfile.Fields) {
	c := r.component
	if c.Systems = systemName.readAll(top.Get("systems")); len(c.Systems) == 0 {
		c.Systems = []string{defaultSystem}
	}
	for _, item := range top.Get("architectures").Items() {
		c.Architectures = append(c.Architectures, item.OneOf("amd64", "arm64"))
	}
	c.Resources = readResources(top.Get("resources"))
	c.Features = plainName.readAll(top.Get("machine"))
	for _, item := range top.Get("listens").Items() {
		item.Require("give a TCP port")
		c.Listens = append(c.Listens, item.Int(1, maxPort))
	}
	conflicts := top.Get("conflicts").Fields("packages", "ports", "global")
	c.Conflicts = Conflicts{
		Packages: packageName.readAll(conflicts.Get("packages")),
		Ports:    plainName.readAll(conflicts.Get("ports")),
		Global:   plainName.readAll(conflicts.Get("global")),
	}
	for _, item := range top.Get("data").Items() {
		if !path.IsAbs(item.Token()) && c.Managed == "" {
			item.Fail("a data folder must be an absolute path", `start it with "/"`)
		}
		c.Data = append(c.Data, path.Clean(item.Token()))
	}
}

// misnamedResources would otherwise be resources of their own, which no machine has.
var misnamedResources = map[string]string{
	"cpus": "cpu", "cores": "cpu", "vcpu": "cpu", "vcpus": "cpu", "ram": "memory", "mem": "memory", "storage": "disk", "disks": "disk",
}

func readResources(n yamlfile.Node) map[string]int64 {
	resources := map[string]int64{}
	for _, entry := range n.Entries() {
		name, value := plainName.read(entry.Key), entry.Value
		switch {
		case misnamedResources[name] != "":
			entry.Key.Fail(fmt.Sprintf("no machine has a resource %q", name), fmt.Sprintf("did you mean %q?", misnamedResources[name]))
		case !value.Require("say how much one instance takes"):
		case units.IsSize(name):
			bytes, _ := value.Size()
			if _, err := units.ParseInt(value.Text()); err == nil && bytes > 0 && bytes < 1<<20 {
				value.Fail(value.Label+" has no unit", "add one, such as MiB or GiB")
			}
			resources[name] = bytes
		default:
			amount, _ := value.Number()
			if amount < 0 || amount > 0 && amount < 0.001 || amount > 1e12 {
				value.Fail(value.Label+" is out of range", "write 0, or a number from 0.001 to 1e12")
			}
			resources[name] = int64(math.Round(amount * 1000))
		}
	}
	return resources
}

func readReplicas(n yamlfile.Node) Replicas {
	fields := n.Fields("min", "default", "max", "per_machine", "quorum", "help")
	r := Replicas{
		Min:        max(fields.Get("min").Int(1, maxReplicas), 1),
		Max:        fields.Get("max").Int(1, maxReplicas),
		PerMachine: max(fields.Get("per_machine").Int(1, maxReplicas), 1),
		Quorum:     fields.Get("quorum").Bool(),
		Help:       prose(fields.Get("help")),
	}
	if r.Default = fields.Get("default").Int(1, maxReplicas); r.Default == 0 {
		r.Default = r.Min
	}
	if r.Max != 0 && r.Max < r.Min {
		fields.Get("max").Fail(`"max" is less than "min"`, "raise it")
	} else if r.Default < r.Min || r.Max != 0 && r.Default > r.Max {
		fields.Get("default").Fail(`"default" is not between "min" and "max"`, "change one of them")
	}
	return r
}

func (r *reader) readEverywhere(top yamlfile.Fields) {
	if r.component.Everywhere = top.Get("everywhere").Bool(); !r.component.Everywhere {
		return
	}
	for _, key := range []string{"replicas", "managed", "peers"} {
		if n := top.Get(key); n.Given() {
			n.Fail("a component that runs everywhere comes and goes with the machines, so it takes no "+n.Label, "remove one of the two keys")
		}
	}
}
