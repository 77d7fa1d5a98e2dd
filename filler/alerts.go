package filler

import (
	"errors"
	"slices"

	"github.com/lipari-deploy/lipari/design"
	"github.com/lipari-deploy/lipari/internal/notify"
	"github.com/lipari-deploy/lipari/internal/topology"
	"github.com/lipari-deploy/lipari/knowledgebase"
)

var alertTypes = map[string]knowledgebase.VariableType{
	"webhook": knowledgebase.Secret, "mail": knowledgebase.List, "from": knowledgebase.Email,
	"smtp_host": knowledgebase.Host, "smtp_port": knowledgebase.Int, "smtp_user": knowledgebase.Text, "smtp_password": knowledgebase.Secret,
}

// alerts fills what the design sets under that key, as if it were a service.
func (f *filling) alerts() {
	settings := f.design.Alerts
	if len(settings) == 0 {
		return
	}
	holder := &knowledgebase.Component{Name: design.AlertsName, Title: design.AlertsName}
	for _, s := range settings {
		holder.Variables = append(holder.Variables, knowledgebase.Variable{Name: s.Name, Type: alertTypes[s.Name]})
	}
	f.service(&topology.Service{Name: design.AlertsName, Component: holder, Listed: &design.Service{Set: settings}})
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
