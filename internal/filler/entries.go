package filler

import (
	"maps"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/secret"
)

// shortestSecret keeps the "1" and "true" of a whole file of entries from being hidden in all output.
const shortestSecret = 8

// fromEntries fills a variable that the design sets to keys and values. An entry that is read from
// the environment or a file is a secret, and also a value of its own, SERVICE.VARIABLE.NAME.
func (f *filling) fromEntries(sl slot, setting *design.Setting) Value {
	if sl.variable.Type != knowledgebase.Map {
		return f.fromSourceInCapitals(sl, setting)
	}
	whole := Value{Origin: FromDesign}
	var lines, sources []string
	for _, entry := range setting.Entries {
		own := slot{service: sl.service, key: sl.key + "." + strings.ToLower(entry.Name), variable: &knowledgebase.Variable{
			Type: knowledgebase.Lines, Choices: sl.variable.Choices, Pattern: sl.variable.Pattern, Form: sl.variable.Form,
		}}
		value := f.fromDesign(own, &entry)
		if value.Origin == Missing {
			whole.Origin = Missing
			continue
		}
		if value.Secret || entry.Env != "" || entry.File != "" {
			value.Name, value.Secret, whole.Secret = own.name(), true, true
			f.values.add(value)
			sources = append(sources, value.From)
		}
		lines = append(lines, knowledgebase.Pair(entry.Name, value.Text.Reveal()))
	}
	if whole.Origin == Missing {
		return whole
	}
	whole.From = strings.Join(sources, ", ")
	return f.parse(sl, strings.Join(lines, "\n"), whole, setting.ValueAt)
}

// sourceInCapitals takes {ENV: NAME} and {FILE: PATH}, which only a map reads as an entry.
func sourceInCapitals(setting design.Setting) (source design.Setting, found bool) {
	if len(setting.Entries) != 1 || setting.Entries[0].Value == "" {
		return source, false
	}
	source = setting
	source.Entries = nil
	field := map[string]*string{"ENV": &source.Env, "FILE": &source.File, "TEMPLATE": &source.Template}[setting.Entries[0].Name]
	if field != nil {
		*field = setting.Entries[0].Value
	}
	return source, field != nil
}

func (f *filling) fromSourceInCapitals(sl slot, setting *design.Setting) Value {
	if source, found := sourceInCapitals(*setting); found {
		return f.fromDesign(sl, &source)
	}
	f.problems.Add(setting.ValueAt, sl.name()+" takes one value, so a value with keys must be {env: NAME} or {file: PATH}",
		"if this is the value itself, put it in single quotes")
	return Value{Origin: Missing}
}

// hideEntries makes a secret of a map that was read as a whole from the environment or a file.
func (f *filling) hideEntries(sl slot, value Value) Value {
	setting := settingFor(sl)
	if setting == nil || setting.Env == "" && setting.File == "" {
		return value
	}
	pairs, _ := sl.variable.Typed(value.Text.Reveal()).(map[string]string)
	for _, name := range slices.Sorted(maps.Keys(pairs)) {
		if len(pairs[name]) >= shortestSecret {
			f.values.add(Value{Name: sl.name() + "." + strings.ToLower(name), Text: secret.New(pairs[name]), Secret: true, Origin: FromDesign, From: value.From})
		}
	}
	value.Secret = true
	return value
}
