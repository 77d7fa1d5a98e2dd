package view

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/units"
)

// A Detail says how much of a plan to show.
type Detail int

// The amounts of detail.
const (
	// Review is for a person about to say yes. It lists steps only where they touch what is running.
	Review Detail = iota
	// Normal lists the steps, and sums up where there are very many steps or machines.
	Normal
	// Full sums up nothing.
	Full
)

// manySteps is the number beyond which steps that are alike share a row.
const manySteps = 120

// Plan shows a plan. What it costs and what it destroys come last, next to the question that follows.
func Plan(p *report.Plan, width int, detail Detail) []text.Line {
	full := detail == Full
	lines := planTitle(p).Wrap(width)
	if !p.Removal && (detail != Review || !p.Existing) {
		lines = append(lines, section("Values", values(p.Values, width, detail))...)
	}
	if detail != Review || p.Existing && !p.Removal {
		lines = append(lines, section("Steps", steps(p.Steps, width, full))...)
	}
	return slices.Concat(lines,
		section("Machines", plannedMachines(p, width, full)),
		section("Machines that go", leavingMachines(p, width, full)),
		section("Volumes", volumes(p.Volumes, width, full)),
		section("Public ports", publicPorts(p.PublicPorts, width)),
		stableAddresses(p.Addresses, width),
		dnsRecords(p.DNSRecords, width),
		section("Changes", changes(p.Changes, width, full)),
		section("On offer", offers(p, width)),
		section("Why this many machines", bullets(width, text.Plain("·"), each(p.Reasons, reason))),
		section("Policy", verifiedPolicy(p, width)),
		section("Warnings", Warnings(p.Warnings, width)),
		section("Data that will be lost", bullets(width, text.Bad("✗"), p.DataLoss)),
		[]text.Line{{}},
		planSummary(p).Wrap(width))
}

func planTitle(p *report.Plan) text.Line {
	title := "Plan for " + p.Name
	switch {
	case p.Removal:
		title = "Plan to remove " + p.Name
	case p.Existing:
		title += ", which is already deployed"
	}
	return text.Dotted(text.Strong(title), target(p.Target, p.Simulated))
}

func planSummary(p *report.Plan) text.Line {
	work := text.Plain(units.Count(len(notable(p.Steps)), "step"))
	if len(p.Steps) == 0 {
		work = text.Good("nothing to do")
	}
	if p.Removal {
		leaving := units.Count(report.CountMachines(p.Leaving), "machine")
		if report.AnyManaged(p.Leaving) {
			leaving += " and all managed services"
		}
		return text.Dotted(text.Strong(leaving+" to remove"), work, simulatedMark(p.Simulated))
	}
	cost := text.Strong(monthly(p.Cost, p.Estimated))
	if p.Existing && p.CostBefore != p.Cost {
		cost = text.Join(cost, text.Plainf(" (now %s)", money(p.CostBefore)))
	}
	proof := text.Plain(", proved the least")
	if p.Status != report.Optimal {
		proof = text.Caution(", not proved the least: none is below " + money(p.Bound))
	}
	price := text.Join(cost, proof, text.Strong(report.Price(p.Machines, "")))
	if report.CountMachines(p.Machines) == 0 {
		price = text.Strong(report.ByUse)
	}
	return text.Dotted(text.Plain(units.Count(report.CountMachines(p.Machines), "machine")), price, work, simulatedMark(p.Simulated))
}

// monthly labels a price that is a guess.
func monthly(cost report.Money, estimated bool) string {
	if estimated {
		return "an estimated " + money(cost) + " a month"
	}
	return money(cost) + " a month"
}

func reason(r report.Reason) string {
	if r.At.Line == 0 {
		return r.Text
	}
	return r.Text + " (" + r.At.String() + ")"
}

func publicPorts(ports []report.PublicPort, width int) []text.Line {
	groups := alike(ports, func(p report.PublicPort) string { return fmt.Sprint(p.Service, " ", p.Port, p.From) })
	return text.Table(width, margin, each(groups, func(group []report.PublicPort) []text.Line {
		machines := each(group, func(p report.PublicPort) string { return p.Machine })
		where := text.Plainf("%s, port %d on %s", group[0].Scheme, group[0].Port, some(machines, 5))
		if from := group[0].From; len(from) > 0 {
			where = text.Join(where, text.Plain(", from "+strings.Join(from, ", ")))
		}
		return []text.Line{text.Plain(group[0].Service), where}
	}))
}

// values leaves out of a review what components tell each other.
func values(all []report.Value, width int, detail Detail) []text.Line {
	shown := slices.DeleteFunc(slices.Clone(all), func(v report.Value) bool {
		return detail == Review && (v.Origin == "suggestion" || v.Origin == "run time")
	})
	// Origins line up, except after the few values that are long.
	const long = 24
	column := 0
	for _, v := range shown {
		if size := value(v).Width(); size < long {
			column = max(column, size)
		}
	}
	return text.Table(width, margin, each(shown, func(v report.Value) []text.Line {
		return []text.Line{text.Plain(v.Name), text.Join(value(v).Pad(column), text.Spaces(2), origin(v))}
	}))
}

func value(v report.Value) text.Line {
	switch {
	case v.Origin == "missing":
		return text.Caution("missing")
	case v.Origin == "run time":
		return text.Faint("(at run time)")
	case v.Secret:
		return text.Plain("(secret)")
	case v.Value == "":
		return text.Plain("(empty)")
	}
	return text.Accent(strings.ReplaceAll(v.Value, "\n", "; "))
}

func origin(v report.Value) text.Line {
	switch v.Origin {
	case "missing":
		return text.Faint("up asks, or takes --set")
	case "design":
		return text.Faint(strings.TrimSuffix("from the design, through "+v.From, ", through "))
	case "answer":
		return text.Faint("your answer")
	case "suggestion":
		return text.Faint("suggested by " + v.From)
	case "generator":
		return text.Faint("generated")
	case "run time":
		return text.Faint("from " + v.From)
	}
	return text.Faint(v.Origin)
}

// notable leaves out the bookkeeping, unless there is nothing else.
func notable(all []report.Step) []report.Step {
	shown := slices.DeleteFunc(slices.Clone(all), func(s report.Step) bool { return s.Quiet })
	if len(shown) == 0 {
		return all
	}
	return shown
}

func steps(all []report.Step, width int, full bool) []text.Line {
	if full {
		return text.Table(width, margin, each(all, func(s report.Step) []text.Line {
			after := text.Line{}
			if len(s.After) > 0 {
				after = text.Faint("after " + strings.Join(each(s.After, strconv.Itoa), ", "))
			}
			return []text.Line{text.Faintf("%d", s.ID), text.Plain(s.Machine), text.Dotted(stepTitle(s), after)}
		}))
	}
	shown := notable(all)
	if len(shown) <= manySteps {
		return text.Table(width, margin, each(shown, func(s report.Step) []text.Line {
			return []text.Line{text.Faint(s.Machine), stepTitle(s)}
		}))
	}
	groups := alike(shown, func(s report.Step) string {
		return strings.Join([]string{s.Do, s.Service, s.From, s.To, s.Port, s.Reason}, "\n")
	})
	lines := text.Table(width, margin, each(groups, func(group []report.Step) []text.Line {
		others := text.Line{}
		if len(group) > 1 {
			others = text.Faintf("and %d alike", len(group)-1)
		}
		return []text.Line{text.Separate(text.Spaces(1), stepTitle(group[0]), others)}
	}))
	return append(lines, text.Indent(width, margin, text.Faint("plan --full lists every step."))...)
}

func stepTitle(s report.Step) text.Line {
	return text.Dotted(text.Plain(s.Title), text.Faint(s.Reason))
}
