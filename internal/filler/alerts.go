package filler

import (
	"errors"
	"slices"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/notify"
	"github.com/lipari-deploy/lipari/internal/topology"
)

var alertVariables = map[string]knowledgebase.Variable{
	"webhook":       {Type: knowledgebase.Secret, Ask: "Which URL do alerts go to?", Help: "Each is sent there as JSON."},
	"mail":          {Type: knowledgebase.List, Ask: "Who gets the alerts?", Help: "One mail address to a line."},
	"from":          {Type: knowledgebase.Email, Ask: "Which address do alerts come from?", Help: "One that the SMTP server lets you send from."},
	"smtp_host":     {Type: knowledgebase.Host, Ask: "Which SMTP server sends the alerts?", Help: "Your mail provider names it."},
	"smtp_port":     {Type: knowledgebase.Int, Ask: "On which port does that server listen?", Help: "It is usually 587 or 465."},
	"smtp_user":     {Type: knowledgebase.Text, Ask: "Which account at that server sends the alerts?", Help: "It is often a mail address."},
	"smtp_password": {Type: knowledgebase.Secret, Ask: "What is the password of that account?", Help: "It is kept encrypted, and out of the design."},
}

// alerts fills what the design sets under that key, as if it were a service.
func (f *filling) alerts() {
	settings := f.design.Alerts
	if len(settings) == 0 {
		return
	}
	holder := &knowledgebase.Component{Name: design.AlertsName, Title: design.AlertsName}
	for _, s := range settings {
		v := alertVariables[s.Name]
		v.Name = s.Name
		holder.Variables = append(holder.Variables, v)
	}
	given := slices.DeleteFunc(slices.Clone(settings), func(s design.Setting) bool { return s.Asked })
	f.service(&topology.Service{Name: design.AlertsName, Component: holder, Listed: &design.Service{Set: given}})
	if _, err := f.values.Channels(); err != nil {
		if bad, ok := errors.AsType[*notify.BadSetting](err); ok {
			at := slices.IndexFunc(settings, func(s design.Setting) bool { return s.Name == bad.Name })
			f.problems.Add(settings[at].ValueAt, design.AlertsName+"."+bad.Error(), "")
		}
	}
}

// Channels returns those on which a deployment's alerts are sent, by name.
func (v *Values) Channels() (map[string]notify.Channel, error) {
	return notify.Channels(func(name string) string {
		value, _ := v.Get(design.AlertsName + "." + name)
		return value.Text.Reveal()
	})
}
