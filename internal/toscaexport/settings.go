package toscaexport

import (
	"bytes"
	"reflect"
	"slices"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/toscaprofile"
)

// settings words the keys that TOSCA has no word for, or returns "" if the design has none. The text
// holds no secret, and names no file of this host.
func (e *export) settings() string {
	only := toscaprofile.SettingsOf(e.Design)
	for i, s := range only.Alerts {
		if !e.portable(design.AlertsName, &only.Alerts[i]) {
			only.Alerts[i] = design.Setting{Name: s.Name, Asked: true}
		}
	}
	if only.Backups != nil {
		own := *only.Backups
		own.Set, only.Backups = e.mustBePortable(design.BackupsName, own.Set), &own
	}
	for i, s := range only.Services {
		only.Services[i].Set = e.mustBePortable(s.Name, s.Set)
	}
	only.Services = slices.DeleteFunc(only.Services, func(s design.Service) bool { return reflect.DeepEqual(s, design.Service{Name: s.Name}) })
	if bytes.Equal(only.Marshal(), new(design.Design).Marshal()) {
		return ""
	}
	if len(only.Services) == 0 {
		only.Services = []design.Service{{Name: e.Services[0].Name}} // a design must have one
	}
	return string(only.Marshal())
}

// portable puts a file's contents in place of its name, and reports whether the setting can be exported.
func (e *export) portable(owner string, s *design.Setting) bool {
	if s.Env != "" || s.Asked {
		return true
	}
	value, known := e.values.Get(owner + "." + s.Name)
	if !known || value.Secret {
		return false
	}
	if s.File != "" {
		s.File, s.Value = "", value.Text.Reveal()
	}
	return true
}

func (e *export) mustBePortable(owner string, settings []design.Setting) (portable []design.Setting) {
	for _, s := range settings {
		if !e.portable(owner, &s) {
			e.problems.Add(s.ValueAt, "cannot export "+owner+"."+s.Name+", which is a secret or cannot be read", "give it as {env: NAME}")
		}
		portable = append(portable, s)
	}
	return portable
}
