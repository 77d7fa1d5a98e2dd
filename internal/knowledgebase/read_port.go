package knowledgebase

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/lipari-deploy/lipari/internal/template"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

func (r *reader) readPort(entry yamlfile.Entry) Port {
	fields := entry.Value.Fields("listen", "scheme", "capacity", "via", "adapts", "accepts", "distinct", "returns", "bind", "unbind", "check", "backup", "probe")
	r.ports[entry.Name] = fields
	where := place{port: entry.Name}
	p := Port{
		Name:     plainName.read(entry.Key),
		Scheme:   plainName.read(fields.Get("scheme")),
		Capacity: fields.Get("capacity").Int(1, maxCount),
		Via:      fields.Get("via").Name(),
		Adapts:   readReference(fields.Get("adapts"), "requirement", names(r.component.Requires)),
		Accepts:  readVariables(fields.Get("accepts")),
		Returns:  r.readSettings(fields.Get("returns").Entries(), valueName, where),
		Bind:     r.readActions(fields.Get("bind"), where),
		Unbind:   r.readActions(fields.Get("unbind"), where),
		Backup:   r.readPortPart(fields.Get("backup"), entry.Name),
		Check:    r.readChecks(fields.Get("check"), where),
		At:       entry.Key.At,
	}
	p.KeepsNothing, p.probe = keepsNothing(fields.Get("backup")), r.readProbe(fields.Get("probe"))
	p.Distinct = readReferences(fields.Get("distinct"), "accepted value", names(p.Accepts))
	for _, item := range fields.Get("listen").Items() {
		if number := item.Int(1, maxPort); p.Listen == 0 {
			p.Listen = number
		} else {
			p.Also = append(p.Also, number)
		}
	}
	if p.Listen != 0 {
		r.component.Listens = append(append(r.component.Listens, p.Listen), p.Also...)
	}
	if p.Scheme != "" {
		fields.Get("listen").Require(`a port with a "scheme" needs the TCP port that serves it`)
	}
	if adapted := r.component.Requirement(p.Adapts); adapted != nil && adapted.Port != p.Name {
		fields.Get("adapts").Fail(fmt.Sprintf("the requirement %q is for the port %q, not %q", p.Adapts, adapted.Port, p.Name),
			"an adapter provides the same port that it requires")
	}
	if p.Adapts != "" && p.Via != "" {
		fields.Get("via").Fail("an adapter's port cannot have an adapter", `keep either "via" or "adapts"`)
		p.Via = ""
	}
	return p
}

func (r *reader) readRequirement(entry yamlfile.Entry) Requirement {
	fields := entry.Value.Fields("port", "ask", "help", "default", "count", "all", "by_name", "local", "same_system", "late", "when", "optional", "many", "event", "send", "changed", "drain", "resume", "outside", "until")
	r.requirements[entry.Name], r.sends[entry.Name] = fields, fields.Get("send").Entries()
	q := Requirement{
		Name:           plainName.read(entry.Key),
		Port:           cmp.Or(plainName.read(fields.Get("port")), entry.Name),
		Ask:            prose(fields.Get("ask")),
		Help:           prose(fields.Get("help")),
		Default:        fields.Get("default").Name(),
		Count:          max(fields.Get("count").Int(1, maxReplicas), 1),
		All:            fields.Get("all").Bool(),
		Local:          fields.Get("local").Bool(),
		SameSystem:     fields.Get("same_system").Bool(),
		Late:           fields.Get("late").Bool(),
		WhenReplicated: fields.Get("when").OneOf("replicated") != "",
		Send:           r.readSettings(r.sends[entry.Name], valueName, place{send: true}),
		Changed:        r.readActions(fields.Get("changed"), place{}),
		Drain:          r.readActions(fields.Get("drain"), place{draining: true}),
		Resume:         r.readActions(fields.Get("resume"), place{draining: true}),
		At:             entry.Key.At,
	}
	if len(q.Drain) > 0 && len(q.Resume) == 0 {
		fields.Get("drain").Fail("a provider that is drained would never be used again", `add "resume"`)
	}
	readMany(&q, fields)
	q.Outside = readVariables(fields.Get("outside"))
	if q.ByName = fields.Get("by_name").Bool(); q.ByName && (!q.All || q.Optional) {
		fields.Get("by_name").Fail("only a requirement for all the replicas of a site can route by name", `add "all: true", and do not make it optional`)
	}
	if q.Local && q.All {
		fields.Get("all").Fail("a local requirement cannot bind to all replicas", `keep either "local" or "all"`)
	}
	return q
}

// readSettings reads named templates, of which a list has one item on each line.
func (r *reader) readSettings(entries []yamlfile.Entry, key spelling, where place) []Setting {
	var settings []Setting
	for _, entry := range entries {
		if !entry.Value.Require(`give a value, or "" for an empty one`) {
			continue
		}
		var lines []string
		for _, item := range entry.Value.Items() {
			lines = append(lines, item.Text())
		}
		value := r.inline(entry.Value, strings.Join(lines, "\n"), template.Data, where)
		settings = append(settings, Setting{Name: key.read(entry.Key), Value: value})
	}
	return settings
}

// readMany reads what lets a design meet a requirement any number of times.
func readMany(q *Requirement, fields yamlfile.Fields) {
	q.Event = fields.Get("event").Bool()
	q.Many = q.Event || fields.Get("many").Bool()
	q.Optional = q.Many || fields.Get("optional").Bool()
	if q.Optional && (q.Default != "" || q.WhenReplicated) {
		fields.Get("default").Fail(`a requirement that only a design brings in has no "default" or "when"`, "remove it")
	}
}
