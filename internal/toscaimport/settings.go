package toscaimport

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/toscamodel"
	"github.com/lipari-deploy/lipari/internal/toscaprofile"
)

// settings reads the design's keys that TOSCA has no word for, whose positions count from the start of the text.
func (tr *translation) settings(text toscamodel.Value) {
	if !text.Given() {
		return
	}
	given, err := design.Parse("the policy at "+text.At.String(), []byte(text.Text+"\nname: any\n"))
	if record(&tr.problems, text.At, err); err != nil {
		return
	}
	if given.Name = ""; !bytes.Equal(given.Marshal(), toscaprofile.SettingsOf(given).Marshal()) {
		tr.problems.Add(text.At, "the settings hold a key that belongs elsewhere in the template",
			"keep to domain, dns, system, protect, colleagues, alerts and backups, and a service's domain, system, volume, resources and snippets")
	}
	values := slices.Clone(given.Alerts)
	if given.Backups != nil {
		values = append(values, given.Backups.Set...)
	}
	for _, s := range given.Services {
		if values = append(values, s.Set...); tr.design.Service(s.Name) == nil {
			tr.problems.Add(s.At, fmt.Sprintf("the template has no service %s", diag.Quote(s.Name)), "name one of its nodes")
		}
	}
	for _, v := range values {
		if v.File != "" {
			tr.problems.Add(v.ValueAt, "a template cannot read a file of this host", "write the value, or {env: NAME}")
		}
	}
	toscaprofile.CopySettings(tr.design, given)
}
