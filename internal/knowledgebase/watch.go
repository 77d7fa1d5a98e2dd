package knowledgebase

import (
	"path"

	"github.com/lipari-deploy/lipari/internal/lazy"
	"github.com/lipari-deploy/lipari/internal/template"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// A Reading is a script that tells how an instance is doing. Unlike a check, it never holds up a
// step, nor makes one run again.
type Reading struct {
	Name   string
	If     *template.Template
	Script *Script
}

// Logs says where a component's software writes. Both lists may hold patterns with "*".
type Logs struct {
	Units, Files []string
}

func (r *reader) readReadings(n yamlfile.Node, where place) []Reading {
	var readings []Reading
	for _, entry := range n.Entries() {
		fields := entry.Value.Fields("run", "env", "stdin", "format", "if")
		r.checkHost(entry.Value, false)
		readings = append(readings, Reading{
			Name: plainName.read(entry.Key), If: r.condition(fields.Get("if"), where), Script: r.readScript(fields, where),
		})
	}
	return readings
}

var unitPattern = lazy.Regexp(`^[A-Za-z0-9_*][A-Za-z0-9_*@:.-]*$`)

func readLogs(n yamlfile.Node) Logs {
	var logs Logs
	fields := n.Fields("units", "files")
	for _, item := range fields.Get("units").Items() {
		if !unitPattern().MatchString(item.Token()) {
			item.Fail("this is not the name of a unit", `write it out, with "*" for a part that varies; it cannot be a template`)
		}
		logs.Units = append(logs.Units, item.Token())
	}
	for _, item := range fields.Get("files").Items() {
		if _, err := path.Match(item.Token(), ""); err != nil || !path.IsAbs(item.Token()) || isTemplate(item.Token()) {
			item.Fail("a log file must be an absolute path", `start it with "/", and write "*" for a part that varies`)
		}
		logs.Files = append(logs.Files, item.Token())
	}
	return logs
}
