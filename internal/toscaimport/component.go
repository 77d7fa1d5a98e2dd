package toscaimport

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/toscaprofile"
)

// generated is a unit's component in the making.
type generated struct {
	componentFile
	files map[string][]byte
	// homes lists the paths of the files that the template calls by one name.
	homes    map[string][]string
	calls    []*call
	inputs   []*input
	packages []string
	// public lists the public ports of the stack that the unit is the foot of.
	public []int
	// artifacts is a hash of the node's.
	artifacts          string
	operations, values *names
}

func newGenerated() *generated {
	return &generated{
		componentFile: componentFile{
			Variables: map[string]variable{}, Provides: map[string]port{}, Requires: map[string]requirement{}, Operations: map[string]operation{},
		},
		files: map[string][]byte{}, homes: map[string][]string{},
		operations: newNames('_', longName), values: newNames('_', longName),
	}
}

// store adds a file to the component, and returns its name there.
func (g *generated) store(content []byte) string {
	name := "file-" + digest(string(content))[:16]
	g.files[name] = content
	return name
}

const (
	// defaultTimeout is that of an operation which gives none.
	defaultTimeout = 30 * time.Minute
	maxTimeout     = 24 * time.Hour
)

func timeout(calls ...*call) string {
	var sum time.Duration
	for _, c := range calls {
		sum += cmp.Or(c.Timeout, defaultTimeout)
	}
	return min(cmp.Or(sum, defaultTimeout), maxTimeout).String()
}

// addActions gives a unit's states, and the ports of its late links, their work.
func (tr *translation) addActions(u *unit) {
	g := u.generated
	last := running
	if slices.ContainsFunc(u.links, func(l *link) bool { return l.needed == informed }) {
		last = informed
	}
	for _, name := range stateNames[:last+1] {
		g.States = append(g.States, stateEntry{Name: name})
	}
	undeploy := tr.addArtifacts(u)
	orderRemoval(g.calls)
	for _, c := range g.calls {
		actions := tr.actions(c)
		switch c.moment {
		case entering, watching:
			g.States[c.state].Enter = append(g.States[c.state].Enter, actions...)
		case leaving:
			g.States[c.state].Leave = append(g.States[c.state].Leave, actions...)
		case binding, unbinding:
			p := g.Provides[c.link.portName()]
			if c.moment == binding {
				p.Bind = actions
			} else {
				p.Unbind = actions
			}
			g.Provides[c.link.portName()] = p
		case asked:
			g.Operations[c.name] = operation{Summary: firstLine(c.Description), Timeout: timeout(c), Actions: actions}
			if c.link == nil && len(c.files) == 0 { // so that all that a run prints is the operation's own
				g.States[initial].Enter = append(g.States[initial].Enter, actions[:len(actions)-1]...)
			}
		}
	}
	g.States[created].Leave = append(g.States[created].Leave, undeploy...)
	if slices.Sort(g.packages); len(g.packages) > 0 {
		g.States[initial].Enter = append(g.States[initial].Enter, action{Packages: slices.Compact(g.packages)})
	}
	if len(g.files) > 0 {
		g.States[initial].Leave = []action{{Run: g.runner("clean.sh", "remove-files.sh"), Env: map[string]string{"LIPARI_FOLDER": u.folder()}}}
	}
	for s := range g.States {
		g.States[s].Timeout = timeout(slices.DeleteFunc(slices.Clone(g.calls), func(c *call) bool { return c.state != state(s) || c.moment == asked })...)
	}
}

// orderRemoval keeps stop before remove_target before delete, though one may have moved to a later
// state to see an output.
func orderRemoval(calls []*call) {
	rank := func(c *call) int {
		if c.moment != leaving {
			return -1
		}
		return slices.Index([]string{"stop", "remove_target", "delete"}, c.Name)
	}
	slices.SortStableFunc(calls, func(a, b *call) int { return rank(a) - rank(b) })
	least := initial
	for _, c := range slices.Backward(calls) {
		if c.moment == leaving {
			least = max(least, c.state)
			c.state = least
		}
	}
}

// addArtifacts puts a node's artifacts on its machine, and returns the actions that take back those
// outside its folder.
func (tr *translation) addArtifacts(u *unit) (undeploy []action) {
	g := u.generated
	for _, a := range u.Artifacts {
		if slices.ContainsFunc(g.calls, func(c *call) bool { return c.Implementation.Path == a.Path && a.Files != nil && a.DeployPath == "" }) {
			continue
		}
		if a.Type.Is("tosca.artifacts.Deployment.Image") {
			tr.obstacle(a.At, "install what it holds with an operation", "Lipari cannot start %s from an image", u)
			continue
		}
		files := tr.read(a)
		for _, f := range files {
			g.artifacts = digest(g.artifacts + f.name + "\n" + string(f.content))
		}
		g.States[initial].Enter = append(g.States[initial].Enter, u.place(files, u.home(a))...)
		if a.DeployPath == "" || files == nil {
			continue
		}
		at := destination(a, a.DeployPath)
		if !path.IsAbs(at) {
			at = path.Join(u.folder(), path.Clean("/"+at))
		}
		for _, written := range u.place(files, at) {
			g.States[created].Enter, undeploy = append(g.States[created].Enter, written), append(undeploy, action{Remove: written.File})
		}
	}
	return undeploy
}

// addLinks comes after the actions of every unit, which add to what links carry.
func (tr *translation) addLinks(u *unit, s *design.Service) {
	g := u.generated
	for _, l := range u.links {
		local := l.to.bottom() == u.bottom()
		g.Requires[l.name] = requirement{Port: l.portName(), Local: local && !l.to.dependsOn(u), All: !local && l.port == nil, Late: l.late}
		for i := range g.States[l.needed:] {
			g.States[int(l.needed)+i].Needs = append(g.States[int(l.needed)+i].Needs, l.name)
		}
		s.Use = append(s.Use, design.Use{Requirement: l.name, Provider: l.to.service, At: u.At, ProviderAt: u.At})
		if l.port != nil {
			tr.send(s, l.name, l.port, l.requirement)
		}
	}
	for _, l := range u.clients {
		p := g.Provides[l.portName()]
		p.Returns = l.returns
		if l.requirement != nil && l.from.bottom() != u.bottom() {
			p.Listen = tr.connectionPort(l)
		}
		tr.serve(u, l.portName(), p, l.served)
	}
}

func (tr *translation) serve(u *unit, name string, p port, from state) {
	g := u.generated
	g.Provides[name] = p
	for i := int(from); i < len(g.States); i++ {
		g.States[i].Serves = append(g.States[i].Serves, name)
	}
	// Only the foot of a stack then claims the port, so that nodes of one stack can share it.
	for host := u.host; host != nil && p.Listen != 0; host = host.host {
		if !slices.Contains(host.generated.Listens, p.Listen) {
			host.generated.Listens = append(host.generated.Listens, p.Listen)
		}
	}
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return line
}

// finish writes a unit's component into the bundle.
func (tr *translation) finish(u *unit, s *design.Service, secrets map[string]string) {
	g := u.generated
	g.Title, g.Summary = u.Type.Name[strings.LastIndex(u.Type.Name, ".")+1:], firstLine(u.Description)
	g.Data = strings.Fields(metadata(u.Metadata, u.Type, toscaprofile.DataKey))
	if check := metadata(u.Metadata, u.Type, toscaprofile.CheckKey); strings.Contains(check, "/") {
		g.States[len(g.States)-1].Check = map[string]string{"http": literal(check)}
	} else if check != "" {
		g.States[len(g.States)-1].Check = map[string]string{"tcp": literal(check)}
	}
	g.AlwaysLeave = slices.ContainsFunc(tr.calls, func(c *call) bool { return c.moment == leaving || c.moment == unbinding })
	for _, in := range g.inputs {
		g.Variables[in.Name] = variable{Type: knowledgebase.Lines}
		s.Set = append(s.Set, design.Setting{Name: in.Name, Template: "{{ .Var." + in.Name + " }}", At: in.At, ValueAt: in.At})
	}
	// A password that the template spells out is made a secret of each component that holds it.
	held := strings.Join(g.texts(), "\n")
	for _, name := range slices.Sorted(maps.Keys(secrets)) {
		if _, taken := g.Variables[name]; !taken && strings.Contains(held, secrets[name]) {
			g.Variables[name] = variable{Type: knowledgebase.Secret, Default: new(quoted(secrets[name]))}
		}
	}
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	record(&tr.problems, u.At, cmp.Or(encoder.Encode(g.componentFile), encoder.Close()))
	g.files["component.yaml"] = text.Bytes()
	for name, content := range g.files {
		tr.bundle.Components[s.Component+"/"+name] = content
	}
}
