package builder

import (
	"slices"

	"github.com/lipari-deploy/lipari/internal/design"
)

// TargetQuestion is the id of the question that chooses the target.
const TargetQuestion = "target"

// askTarget asks where the machines come from, unless just one real target can be used.
func (d *dialogue) askTarget() {
	if len(d.Design.AllTargets()) == 0 {
		d.Design.Target.Kind = d.chooseTarget()
	}
	t := &d.Design.Target
	fresh := len(t.Settings) == 0
	if t.Kind == "hosts" && len(t.Hosts) == 0 {
		t.Hosts, _ = design.ParseHosts(d.ask(design.Question{ // Accept made sure that it parses
			ID: "target.hosts", Kind: design.AskText, Text: "Which hosts can be used?",
			Help: "List them as you would give them to ssh, such as web1, admin@db1. Each needs Debian 12 or 13, and root or sudo without a password.",
			Parse: func(answer string) (string, error) {
				_, err := design.ParseHosts(answer)
				return answer, err
			},
		}))
	}
	for d.Facts.Unclear != nil {
		q := d.Facts.Unclear(*t)
		if q == nil || q.ID != "region" && !d.needsMachines() || !d.once("target."+q.ID) {
			break
		}
		key := q.ID
		q.ID = "target." + key
		if answer := d.ask(*q); answer != "" {
			t.Set(key, answer)
		}
	}
	if fresh && (t.Kind == "aws" || t.Kind == "openstack") && d.needsMachines() {
		t.Set("admin_from", d.ask(design.Question{
			ID: "target.admin_from", Kind: design.AskText, Text: "From which addresses do you administer it?",
			Help:    "SSH is open only to these, and Lipari itself needs it. Give your public address or ranges, such as 203.0.113.0/24. The default is the whole Internet.",
			Default: "0.0.0.0/0", Parse: design.ParseRanges,
		}))
	}
}

func (d *dialogue) chooseTarget() string {
	if kind := d.cloud(); kind != "" {
		return d.chooseCloud(kind)
	}
	usable := slices.DeleteFunc(slices.Clone(d.Facts.Targets), func(t Target) bool { return t.Obstacle != "" || t.Fallback })
	// A cloud costs money, so it is never chosen unasked.
	if len(usable) == 1 && usable[0].Kind == "local" {
		return usable[0].Kind
	}
	q := design.Question{
		ID: TargetQuestion, Text: "Where do the machines come from?",
		Help: "The same design runs on any target. \"lipari doctor\" says what each one needs.",
	}
	var choices []design.Choice
	for _, t := range d.Facts.Targets {
		help := t.Summary
		if t.Obstacle != "" {
			help = "Cannot be used from here: " + t.Obstacle + "."
		} else if q.Default == "" && (t.Kind == "local" || t.Kind == "simulated") {
			q.Default = t.Kind
		}
		choices = append(choices, design.Choice{Value: t.Kind, Label: t.Kind, Help: help})
	}
	return d.choose(q, choices)
}
