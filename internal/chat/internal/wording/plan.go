package wording

import (
	"fmt"
	"strings"

	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/units"
)

const maxListed = 15

// Review sums a plan up for a person about to agree to it. What it destroys and costs come last.
func Review(plan *report.Plan, offers ...string) string {
	var p page
	name := labelled(plan.Name, plan.Simulated)
	switch {
	case plan.Removal:
		p.add("Plan: remove %s, with all its data.", name)
	case plan.Errand != "":
		p.add("Plan: %s.", labelled(plan.Title, plan.Simulated))
	case plan.Existing:
		p.add("Plan: change %s, on the target %s.", name, plan.Target)
	default:
		p.add("Plan: deploy %s on the target %s.", name, plan.Target)
	}
	if plan.Existing && !plan.Removal {
		p.list("What changes:", first(2*maxListed, changes(plan.Changes)))
		p.list("Steps:", first(maxListed, stepTitles(plan)))
	} else {
		p.list("", machines(plan.Machines))
		p.list("Machines that go:", machines(plan.Leaving))
	}
	if !plan.Removal {
		p.list("Volumes:", volumes(plan.Volumes))
		p.list("Open to the public:", first(maxListed, publicPorts(plan)))
		p.list("DNS records:", first(maxListed, dnsRecords(plan.DNSRecords)))
	}
	p = append(p, offers...)
	if plan.Policy != "" {
		p.add("Policy: %s", plan.Policy)
	}
	p.list("Warnings:", plan.Warnings)
	p.list("THIS DESTROYS DATA:", plan.DataLoss)
	if plan.Errand == "" {
		p.add("%s", cost(plan))
	}
	return p.String()
}

func cost(plan *report.Plan) string {
	if plan.Removal {
		return fmt.Sprintf("That saves %s a month.", money(plan.CostBefore))
	}
	line := fmt.Sprintf("%s, %s", units.Count(report.CountMachines(plan.Machines), "machine"), report.Price(plan.Machines, money(plan.Cost)+" a month"))
	if plan.Estimated {
		line += " (an estimate)"
	}
	if plan.Existing && plan.CostBefore != plan.Cost {
		line += ", against " + money(plan.CostBefore) + " now"
	}
	if plan.Status == report.Feasible {
		line += "; a cheaper placement may exist"
	}
	return line + "."
}

func machines(all []report.Machine) []string {
	var lines []string
	for _, m := range all {
		var services []string
		for _, instance := range m.Instances {
			services = append(services, instance.Service)
		}
		facts := []string{m.Offer}
		if m.New {
			facts = append(facts, "new")
		}
		if m.State != "" {
			facts = append(facts, m.State)
		}
		lines = append(lines, strings.TrimSuffix(fmt.Sprintf("%s (%s): %s", m.Name, strings.Join(facts, ", "), strings.Join(services, ", ")), ": "))
	}
	return first(maxListed, lines)
}

func stepTitles(plan *report.Plan) []string {
	var titles []string
	for _, step := range plan.Steps {
		if !step.Quiet {
			titles = append(titles, located(step.Machine, step.Title))
		}
	}
	return titles
}

func located(machine, title string) string {
	if machine == "" {
		return title
	}
	return machine + ": " + title
}

func publicPorts(plan *report.Plan) []string {
	var lines []string
	for _, port := range plan.PublicPorts {
		lines = append(lines, fmt.Sprintf("%s, port %d of %s", port.Service, port.Port, port.Machine))
	}
	return lines
}

// Reasons says what each wish of a design costs.
func Reasons(reasons []report.Reason) string {
	var p page
	for _, reason := range reasons {
		p.add("- %s", reason.Text)
	}
	if len(p) == 0 {
		return "No rule or replica count adds to the cost: these services need these machines."
	}
	return p.String()
}

func dnsRecords(all []report.DNSRecord) []string {
	var lines []string
	for _, r := range all {
		lines = append(lines, fmt.Sprintf("%s %s %s (%s)", r.Name, r.Type, r.Destination(), r.Note()))
	}
	return lines
}

func volumes(all []report.Volume) []string {
	var lines []string
	for _, v := range all {
		lines = append(lines, fmt.Sprintf("%s (%s, %s a month): %s", v.Name, v.Terms(), money(v.Cost), v.Contents()))
	}
	return first(maxListed, lines)
}
