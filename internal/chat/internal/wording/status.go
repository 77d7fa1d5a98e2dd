package wording

import (
	"cmp"
	"strings"

	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/units"
)

// Status says how a deployment is doing.
func Status(s *report.Status) string {
	p := page{headline(s)}
	for _, e := range s.Endpoints {
		p.add("%s: %s", e.Service, e.URL)
	}
	p.list("", machines(s.Machines))
	p.list("Volumes:", volumes(s.Volumes))
	if s.State == report.Changing {
		p.add("The run is by %s. To follow it, say \"watch %s\".", s.LastRun.By(), s.Name)
	}
	var readings []string
	for _, group := range report.GroupReadings(s.Readings) {
		if r := group[0]; r.Level != report.Trouble { // that is a problem
			readings = append(readings, r.Name+" of "+report.ReadingsOf(group)+": "+r.Text)
		}
	}
	p.list("", first(maxListed, readings))
	p.list("Problems:", first(maxListed, s.Problems))
	return p.String()
}

// Statuses gives a line to each deployment.
func Statuses(all []*report.Status) string {
	var p page
	for _, s := range all {
		p.add("%s", headline(s))
	}
	return cmp.Or(p.String(), "There are no deployments.")
}

func headline(s *report.Status) string {
	return labelled(s.Name, s.Simulated) + " is " + s.State + ": " + units.Count(report.CountMachines(s.Machines), "machine") + " on the target " + s.Target + "."
}

// Catalog gives a line to each component.
func Catalog(all []*knowledgebase.Component) string {
	var p page
	for _, c := range all {
		p.add("%s: %s", c.Name, c.Summary)
	}
	return p.String()
}

// Component describes one component.
func Component(c *knowledgebase.Component) string {
	p := page{c.Title + ": " + c.Summary}
	if c.Description != "" {
		p.add("%s", strings.TrimSpace(c.Description))
	}
	var needs, variables []string
	for _, r := range c.Requires {
		needs = append(needs, r.Name+" ("+r.Port+")")
	}
	for _, v := range c.Variables {
		variables = append(variables, v.Name)
	}
	p.list("It needs:", needs)
	p.list("Its variables:", variables)
	return p.String()
}
