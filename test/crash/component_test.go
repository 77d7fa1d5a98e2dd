package crash

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// A component is a random one. Each of its actions leaves a mark on its machine, which the matching
// undoing action takes away, so that a machine shows what is on it.
type component struct {
	name    string
	version int
	cpu     float64
	// states ends with "active".
	states []string
	// cluster has a quorum, a founder and ranks. adapted is reached through an adapter.
	cluster, adapted bool
	data, public     bool
	// token is a secret that is made on the machine, in the first state.
	token bool
	// grants has actions for each binding.
	grants bool
	needs  []need
}

type need struct {
	provider   string
	all, local bool
}

func chance(r *rand.Rand, in int) bool { return r.IntN(in) == 0 }

func randomComponent(r *rand.Rand, earlier []component) component {
	c := component{
		name: string(rune('a' + len(earlier))), version: 1, cpu: []float64{0.25, 0.5, 1}[r.IntN(3)],
		states:  [][]string{{"active"}, {"active"}, {"installed", "active"}, {"installed", "ready", "active"}}[r.IntN(4)],
		cluster: len(earlier) == 0 && chance(r, 3), public: chance(r, 3), grants: !chance(r, 3),
	}
	c.data, c.adapted, c.token = c.cluster || chance(r, 4), c.cluster && chance(r, 2), len(c.states) > 1 && chance(r, 2)
	for i, provider := range earlier {
		if i == len(earlier)-1 || chance(r, 4) {
			n := need{provider: provider.name, all: !provider.adapted && chance(r, 3)}
			n.local = !n.all && !provider.cluster && i == len(earlier)-1 && chance(r, 5)
			if len(provider.needs) > 0 && provider.needs[0].local && c.cpu+provider.cpu+earlier[0].cpu > 2 {
				n.local = false // no offer would hold all three
			}
			c.needs = append(c.needs, n)
		}
	}
	return c
}

func script(do, mark, value string) string {
	return fmt.Sprintf("{run: mark.sh, env: {DO: %s, MARK: %q, VALUE: %q}}", do, mark, value)
}

func list(items []string) string { return "[" + strings.Join(items, ", ") + "]" }

// file is where an instance keeps its settings, which moves with each version and each label.
func (c component) file(instance, label string) string {
	return fmt.Sprintf("/etc/%s-v%d-%s.conf", instance, c.version, label)
}

func (c component) yaml() string {
	var b strings.Builder
	fmt.Fprintf(&b, "resources: {cpu: %v, memory: 128MiB}\n", c.cpu)
	b.WriteString("variables: {label: {type: name, default: x}, key: {type: secret, generate: true}}\n")
	if c.data {
		fmt.Fprintf(&b, "data: [/var/lib/%s]\n", c.name)
	}
	if c.cluster {
		fmt.Fprintf(&b, "replicas: {min: 2, default: 3, quorum: true}\npeers: {state: active, rank: %s}\n", script("rank", "{{ .Self.Service }}", ""))
	}
	c.writePort(&b)
	if len(c.needs) > 0 {
		b.WriteString("requires:\n")
	}
	for _, n := range c.needs {
		fmt.Fprintf(&b, "  %s: {port: %[1]s-port, default: %[1]s, all: %v, local: %v", n.provider, n.all, n.local)
		if drained := "drained {{ .Self.Name }} " + n.provider + " {{ .Provider.Address }}"; n.all {
			fmt.Fprintf(&b, ", drain: %s, resume: %s", script("put", drained, "yes"), script("drop", drained, ""))
		}
		b.WriteString("}\n")
	}
	b.WriteString("states:\n")
	for i := range c.states {
		c.writeState(&b, i)
	}
	return b.String()
}

func (c component) writePort(b *strings.Builder) {
	fmt.Fprintf(b, "provides:\n  %s-port:\n    listen: %d\n", c.name, 7000+int(c.name[0]))
	b.WriteString("    accepts: {user: {type: name, default: u}, password: {type: secret, generate: true}}\n")
	if c.public {
		b.WriteString("    scheme: http\n")
	}
	if c.adapted {
		fmt.Fprintf(b, "    via: %s-adapter\n", c.name)
	}
	if grant := "grant {{ .Self.Name }} {{ .Client.Name }} {{ .Client.Values.user }}"; c.grants {
		fmt.Fprintf(b, "    bind: %s\n    unbind: %s\n    check: %s\n",
			script("put", grant, "{{ .Client.Address }} {{ .Client.Values.password }}"), script("drop", grant, ""), script("has", grant, ""))
	}
}

func (c component) writeState(b *strings.Builder, i int) {
	var enter, leave []string
	mark := func(do, name, value string) {
		enter, leave = append(enter, script(do, name, value)), append(leave, script("drop", name, ""))
	}
	state := c.states[i]
	fmt.Fprintf(b, "  - name: %s\n", state)
	if i == 0 {
		mark("seal", "key {{ .Self.Name }}", "{{ .Var.key }}")
	}
	if i == 0 && c.token {
		mark("invent", "token {{ .Self.Name }}", "")
		enter[1] = strings.TrimSuffix(enter[1], "}") + ", secret_outputs: [token]}"
	}
	mark("put", state+" {{ .Self.Name }}", fmt.Sprint("v", c.version))
	if state == "active" {
		path := c.file("{{ .Self.Name }}", "{{ .Var.label }}")
		enter, leave = append(enter, fmt.Sprintf("{file: %q, template: settings.conf}", path)), append(leave, fmt.Sprintf("{remove: %q}", path))
		var needs []string
		for _, n := range c.needs {
			needs = append(needs, n.provider)
			mark("use", "use {{ .Self.Name }} "+n.provider,
				fmt.Sprintf("{{ range .Providers.%s }}{{ .Address }} {{ end }}{{ .Use.%[1]s.password }}", n.provider))
		}
		if c.token {
			mark("put", "echo {{ .Self.Name }}", "{{ .Out.token }}")
		}
		enter = append(enter, script("try", "", "{{ .Var.label }}"))
		unit := `"{{ .Self.Name }}"`
		check := "{service: " + unit + "}"
		if c.cluster {
			mark("put", "peers {{ .Self.Name }}", "{{ range .Peers }}{{ .Address }} {{ end }}")
			enter, leave = append(enter, script("join", "{{ .Self.Service }}", "{{ .Self.Founder }}")), append(leave, script("quit", "{{ .Self.Service }}", ""))
			check = script("live", "{{ .Self.Service }}", "")
		} else {
			enter, leave = append(enter, check), append(leave, "{service: "+unit+", state: stopped}")
		}
		fmt.Fprintf(b, "    needs: %s\n    serves: [%s-port]\n    check: %s\n", list(needs), c.name, check)
	}
	fmt.Fprintf(b, "    enter: %s\n    leave: %s\n", list(enter), list(leave))
}

func (c component) adapterYAML() string {
	return fmt.Sprintf(`provides: {%s-port: {adapts: far}}
requires: {far: {port: %[1]s-port}}
states:
  - {name: active, needs: [far], serves: [%[1]s-port], enter: %s, leave: %s}
`, c.name, script("put", "far {{ .Self.Name }}", "{{ range .Providers.far }}{{ .Address }} {{ end }}"), script("drop", "far {{ .Self.Name }}", ""))
}

// files returns the component's folder, and its adapter's, by their paths in a catalog.
func (c component) files() map[string]string {
	const text = "#!/bin/sh\n"
	files := map[string]string{c.name + "/component.yaml": c.yaml(), c.name + "/mark.sh": text, c.name + "/settings.conf": "{{ .Var.label }}"}
	if c.adapted {
		files[c.name+"-adapter/component.yaml"], files[c.name+"-adapter/mark.sh"] = c.adapterYAML(), text
	}
	return files
}
