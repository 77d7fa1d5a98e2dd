package picture

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/units"
)

const simulatedLabel = "simulated: no real machines"

// Text describes a deployment in a few short lines, with no alignment, so that any font will do.
func Text(in Input) string { return strings.Join(gather(in).lines(), "\n") + "\n" }

func (m *model) lines() []string {
	lines := []string{m.heading()}
	for _, g := range m.groups {
		lines = append(lines, m.describeMachines(g.machines))
		for _, r := range g.rows {
			lines = append(lines, "  • "+dotted(r.label(), m.describeLive(r.instances)))
		}
	}
	var arrows []string
	for _, p := range m.Public {
		arrows = appendNew(arrows, fmt.Sprintf("public → %s (%s)", p.Service, portLabel(p)))
	}
	for _, b := range m.bundles {
		for _, l := range b.links {
			arrows = appendNew(arrows, fmt.Sprintf("%s → %s (%s)", l.from.service, b.service, b.port))
		}
	}
	return each(append(lines, arrows...), printable)
}

func (m *model) heading() string {
	n := report.CountMachines(m.Machines)
	count := fmt.Sprintf("%d machine%s", n, when(n != 1, "s"))
	return dotted(m.Title, count, when(m.Simulated, simulatedLabel))
}

func (m *model) describeMachines(machines []report.Machine) string {
	return dotted(machineNames(machines)+when(len(machines) > 1, fmt.Sprintf(" (× %d)", len(machines))), offerLabel(machines), m.machineNote(machines))
}

func machineNames(machines []report.Machine) string {
	if len(machines) > 3 {
		return machines[0].Name + ", " + machines[1].Name + " … " + machines[len(machines)-1].Name
	}
	return strings.Join(each(machines, func(m report.Machine) string { return m.Name }), ", ")
}

func offerLabel(machines []report.Machine) string {
	m := machines[0]
	return dotted(m.Offer, when(m.Cost > 0, units.FormatCents(int64(m.Cost))+"/mo"+when(len(machines) > 1, " each")))
}

// machineNote says what is not as usual with some machines.
func (m *model) machineNote(machines []report.Machine) string {
	return tally(each(machines, func(machine report.Machine) string {
		live := m.MachineLive[machine.Name]
		switch {
		case m.MarkNew && machine.New:
			return "new"
		case live.State != "":
			return when(live.State != "running", live.State)
		}
		return when(live.Phase != Done, string(live.Phase))
	}))
}

func (r *row) label() string {
	if len(r.instances) == 1 {
		return r.instances[0].Name
	}
	return r.service
}

// describeLive says in words all that the marks on a row say.
func (m *model) describeLive(instances []report.Instance) string {
	return tally(each(instances, func(i report.Instance) string {
		live := m.Live[i.Name]
		switch {
		case m.MarkNew && i.New:
			return "new"
		case live.State == "":
			return string(live.Phase)
		case live.Phase == Done || live.Phase == "":
			return live.State
		}
		return fmt.Sprintf("%s (%s)", live.Phase, live.State)
	}))
}

// tally counts the words that are not empty, unless they are all the same.
func tally(words []string) string {
	var distinct, parts []string
	counts := map[string]int{}
	for _, word := range words {
		distinct = appendNew(distinct, word)
		counts[word]++
	}
	if len(distinct) == 1 {
		return distinct[0]
	}
	for _, word := range distinct {
		if word != "" {
			parts = append(parts, fmt.Sprint(counts[word], " ", word))
		}
	}
	return strings.Join(parts, ", ")
}

func portLabel(p report.PublicPort) string {
	return strings.TrimSpace(p.Scheme + when(p.Port > 0, fmt.Sprint(" ", p.Port)))
}

func (m *model) publicLabel() string {
	var ports []string
	for _, p := range m.Public {
		ports = appendNew(ports, portLabel(p))
	}
	return dotted("Public", strings.Join(ports, ", "))
}

func schemeOf(url string) string {
	scheme, _, found := strings.Cut(url, "://")
	return when(found, scheme)
}

func dotted(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, " · ")
}

func when(condition bool, s string) string {
	if condition {
		return s
	}
	return ""
}

// printable makes one line of text, without what XML forbids or a terminal would obey.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, s)
}
