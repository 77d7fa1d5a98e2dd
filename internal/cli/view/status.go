package view

import (
	"slices"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/units"
)

// manyProblems is the number beyond which problems are only counted.
const manyProblems = 20

// Status shows one deployment.
func Status(s *report.Status, width int, full bool, command Commander) []text.Line {
	title := text.Dotted(text.Strong(s.Name), health(s.State), target(s.Target, s.Simulated), text.Plain(report.Price(s.Machines, monthly(s.Cost, s.Estimated))))
	problems := s.Problems
	if len(problems) > manyProblems && !full {
		problems = append(slices.Clone(problems[:manyProblems]), "and "+units.Count(len(problems)-manyProblems, "other")+", which --full lists")
	}
	return slices.Concat(title.Wrap(width),
		section("Machines", runningMachines(s.Machines, width, full)),
		section("Volumes", volumes(s.Volumes, width, full)),
		section("Addresses", text.Table(width, margin, each(s.Endpoints, func(e report.Endpoint) []text.Line {
			return []text.Line{text.Plain(e.Service), text.Accent(e.URL)}
		}))),
		stableAddresses(s.Addresses, width),
		dnsRecords(s.DNSRecords, width),
		section("Readings", readings(s.Readings, width)),
		outputs(s.Name, s.Outputs, width, command),
		logins(s.Name, s.Logins, width, command),
		section("Problems", bullets(width, text.Bad("✗"), problems)),
		lastRun(s.LastRun, width, command))
}

// Statuses shows a line for each deployment.
func Statuses(all []*report.Status, width int, command Commander) []text.Line {
	if len(all) == 0 {
		return text.Join(text.Plain("There are no deployments. To make one: "), text.Accent(command("new"))).Wrap(width)
	}
	rows := [][]text.Line{header("Name", "State", "Target", "Machines", "Cost", "Address")}
	for _, s := range all {
		urls := each(s.Endpoints, func(e report.Endpoint) string { return e.URL })
		rows = append(rows, []text.Line{
			text.Strong(s.Name), health(s.State), text.Plain(s.Target),
			text.Plainf("%d", report.CountMachines(s.Machines)), text.Plain(report.Price(s.Machines, money(s.Cost))), text.Accent(some(urls, 2)),
		})
	}
	return text.Table(width, 0, rows)
}

func health(state string) text.Line {
	switch state {
	case report.Ready:
		return text.Good("✓ " + state)
	case report.Changing:
		return text.Accent("… " + state)
	}
	return text.Bad("✗ " + state)
}

func runningMachines(machines []report.Machine, width int, full bool) []text.Line {
	return text.Table(width, margin, each(machineRows(machines, full), func(row []report.Machine) []text.Line {
		m := row[0]
		state, address := text.Good(m.State), text.Line{}
		if m.State != "running" {
			state = text.Bad(m.State)
		}
		if len(row) == 1 {
			address = text.Faint(m.Address)
		}
		instances := each(m.Instances, func(i report.Instance) text.Line {
			condition := text.Faint(" " + i.State)
			if i.Fault != "" {
				condition = text.Bad(" ✗ faulty")
			}
			return text.Join(text.Plain(instanceName(row, i)), condition)
		})
		return []text.Line{rowName(row), state, text.Plain(m.Offer), text.Plain(m.System), address, text.Separate(text.Plain(", "), instances...)}
	}))
}

func readings(all []report.Reading, width int) []text.Line {
	marks := map[string]text.Line{report.Fine: text.Good("✓"), report.Warning: text.Caution("!"), report.Trouble: text.Bad("✗"), report.Unknown: text.Caution("?")}
	return text.Table(width, margin, each(report.GroupReadings(all), func(group []report.Reading) []text.Line {
		r := group[0]
		return []text.Line{text.Join(marks[r.Level], text.Plain(" "+r.Name)), text.Faint(report.ReadingsOf(group)), text.Plain(r.Text)}
	}))
}

func lastRun(run *report.Run, width int, command Commander) []text.Line {
	if run == nil {
		return nil
	}
	facts := []string{run.State, "started " + run.Started.Local().Format(time.DateTime), "by " + run.By()}
	logs := command("logs", run.Deployment)
	if run.State == report.RunRunning {
		logs = command("logs", run.Deployment, "--follow")
	}
	return section("Last run", text.Indent(width, margin, text.Plain(strings.Join(facts, ", ")), text.Accent(logs)))
}
