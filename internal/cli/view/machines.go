package view

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/units"
)

// manyMachines is the number beyond which machines that are alike share a row.
const manyMachines = 20

// machineRows gives each machine a row, or each kind of machine where there are many. A machine
// with a fault is of a kind with those that have the same.
func machineRows(machines []report.Machine, full bool) [][]report.Machine {
	return alike(machines, func(m report.Machine) string {
		if full || len(machines) <= manyMachines {
			return m.Name
		}
		contents := each(m.Instances, func(i report.Instance) string { return fmt.Sprint(i.Service, i.State, i.New, i.Fault) })
		slices.Sort(contents)
		return fmt.Sprint(m.Target, m.Zone, m.Offer, m.System, m.State, m.New, contents)
	})
}

func rowName(row []report.Machine) text.Line {
	if len(row) == 1 {
		return text.Strong(row[0].Name)
	}
	return text.Join(text.Strong(row[0].Name), text.Plainf(" and %d alike", len(row)-1))
}

// instanceName names an instance, or its service in a row that stands for several machines.
func instanceName(row []report.Machine, i report.Instance) string {
	if len(row) > 1 {
		return i.Service
	}
	return i.Name
}

func plannedMachines(p *report.Plan, width int, full bool) []text.Line {
	if len(p.Machines) == 0 {
		return nil
	}
	rows := [][]text.Line{header("", "machine", "size", "system", "cpu", "memory", "cost", "instances")}
	for _, row := range machineRows(p.Machines, full) {
		m := row[0]
		instances := each(m.Instances, func(i report.Instance) text.Line {
			return text.Join(newMark(p, i.New && !m.New), text.Plain(instanceName(row, i)))
		})
		if m.Managed {
			rows = append(rows, []text.Line{newMark(p, m.New), rowName(row), {}, {}, {}, {}, text.Plain(report.ByUse), text.Separate(text.Plain(", "), instances...)})
			continue
		}
		rows = append(rows, []text.Line{
			newMark(p, m.New), rowName(row), size(row), text.Plain(m.System), text.Plain(use(m, "cpu")), text.Plain(use(m, "memory")),
			text.Plain(money(m.Cost * report.Money(len(row)))),
			text.Dotted(text.Separate(text.Plain(", "), instances...), text.Faint(otherUse(m, full))),
		})
	}
	return text.Table(width, margin, rows)
}

// size names a row's offer, and where it is if there is more than one place.
func size(row []report.Machine) text.Line {
	m := row[0]
	if place := strings.TrimSpace(m.Target + " " + m.Zone); place != "" {
		return text.Join(text.Plain(m.Offer), text.Faint(" in "+place))
	}
	return text.Plain(m.Offer)
}

func newMark(p *report.Plan, isNew bool) text.Line {
	if p.Existing && isNew {
		return text.Good("+")
	}
	return text.Line{}
}

func leavingMachines(p *report.Plan, width int, full bool) []text.Line {
	return text.Table(width, margin, each(machineRows(p.Leaving, full), func(row []report.Machine) []text.Line {
		names := each(row[0].Instances, func(i report.Instance) string { return instanceName(row, i) })
		return []text.Line{text.Bad("-"), rowName(row), text.Plain(row[0].Offer), text.Plain(strings.Join(names, ", "))}
	}))
}

// use writes how much of a resource is taken, such as "0.75/2 GiB".
func use(m report.Machine, resource string) string {
	used, total := units.FormatResource(resource, m.Used[resource]), units.FormatResource(resource, m.Resources[resource])
	if _, unit, ok := strings.Cut(total, " "); ok {
		used = strings.TrimSuffix(used, " "+unit)
	}
	return used + "/" + total
}

// otherUse covers the resources that have no column. Disk seldom decides a size, so it waits to be asked for.
func otherUse(m report.Machine, full bool) string {
	var parts []string
	for _, resource := range slices.Sorted(maps.Keys(m.Used)) {
		if resource != "cpu" && resource != "memory" && (full || resource != "disk") && m.Used[resource] > 0 {
			parts = append(parts, resource+" "+use(m, resource))
		}
	}
	return strings.Join(parts, ", ")
}
