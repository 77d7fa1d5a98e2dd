package design

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/lipari-deploy/lipari/internal/units"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// Marshal writes the design as YAML that parses to the same design, but for its positions. The
// comments of the file that it came from are not kept.
func (d *Design) Marshal() []byte {
	var out bytes.Buffer
	fmt.Fprintf(&out, "version: %d\n", Version)
	if d.Name != "" {
		fmt.Fprintf(&out, "name: %s\n", yamlfile.Quote(d.Name))
	}
	writeDomains(&out, d.Domains)
	writeDNS(&out, d.DNS)
	writeTargets(&out, d)
	if d.System.Name != "" {
		fmt.Fprintf(&out, "system: %s\n", d.System.Name)
	}
	if d.AllowClearText {
		out.WriteString("allow_clear_text: true\n")
	}
	writeInputs(&out, d.Inputs)
	out.WriteString("services:\n")
	for _, service := range d.Services {
		writeService(&out, service)
	}
	if len(d.Apart)+len(d.Together)+len(d.Rules) > 0 {
		out.WriteString("placement:\n")
		writeGroups(&out, "apart", d.Apart)
		writeGroups(&out, "together", d.Together)
	}
	if len(d.Rules) > 0 {
		out.WriteString("  rules:\n")
	}
	for _, rule := range d.Rules {
		fmt.Fprintf(&out, "    - %s\n", yamlfile.Quote(rule.Text))
	}
	if d.Survive.Loss != "" {
		fmt.Fprintf(&out, "survive: %s\n", d.Survive.Loss)
	}
	if d.Budget.Cents > 0 {
		fmt.Fprintf(&out, "budget: %s\n", units.FormatCents(d.Budget.Cents))
	}
	if d.Protect {
		out.WriteString("protect: true\n")
	}
	if d.AutomaticRepair {
		out.WriteString("repair: automatic\n")
	}
	writeAlerts(&out, d.Alerts)
	writeColleagues(&out, d.Colleagues)
	writeOutputsAndWorkflows(&out, d)
	writeBackups(&out, d.Backups)
	writePolicy(&out, d.Policy)
	return out.Bytes()
}

func writeTargets(out *bytes.Buffer, d *Design) {
	var lines []string
	for _, t := range d.AllTargets() {
		own := formatTarget(t)
		if t.Name != "" {
			own = append([]string{yamlfile.Quote(t.Name) + ":"}, indented(own)...)
		}
		lines = append(lines, own...)
	}
	if len(lines) == 1 {
		fmt.Fprintf(out, "target: %s\n", yamlfile.Quote(d.AllTargets()[0].Kind))
	} else if len(lines) > 1 {
		fmt.Fprintf(out, "target:\n%s\n", strings.Join(indented(lines), "\n"))
	}
}

func formatTarget(t Target) []string {
	var lines []string
	if t.Mirror != "" {
		lines = append(lines, "mirror: "+yamlfile.Quote(t.Mirror))
	}
	for _, key := range t.settingKeys() {
		switch value, set := t.Settings[key]; {
		case !set:
		case IsCustomKind(t.Kind):
			lines = append(lines, yamlfile.Quote(key)+": "+yamlfile.Quote(value))
		case key == "subnets" || key == "admin_from":
			lines = append(lines, key+": ["+join(t.List(key), yamlfile.Quote)+"]")
		case key == "burstable":
			lines = append(lines, key+": "+value)
		default:
			lines = append(lines, key+": "+yamlfile.Quote(value))
		}
	}
	if t.Transport != "" {
		lines = append(lines, "transport: "+t.Transport)
	}
	for _, host := range t.Hosts {
		lines = append(lines, "- "+formatHost(host))
	}
	if len(lines) == 0 {
		return []string{t.Kind + ": {}"}
	}
	return append([]string{t.Kind + ":"}, indented(lines)...)
}

func indented(lines []string) []string {
	for i := range lines {
		lines[i] = "  " + lines[i]
	}
	return lines
}

func formatHost(h Host) string {
	var fields string
	if h.Address != "" {
		fields += ", address: " + yamlfile.Quote(h.Address)
	}
	if h.Zone != "" {
		fields += ", zone: " + yamlfile.Quote(h.Zone)
	}
	if h.Cents > 0 {
		fields += ", cost: " + units.FormatCents(h.Cents)
	}
	if fields == "" {
		return yamlfile.Quote(h.SSH)
	}
	return "{host: " + yamlfile.Quote(h.SSH) + fields + "}"
}

func writeService(out *bytes.Buffer, s Service) {
	var lines []string
	if s.Outside != "" {
		lines = append(lines, "outside: "+yamlfile.Quote(s.Outside))
	}
	if s.Component != "" && s.Component != s.Name {
		lines = append(lines, "component: "+yamlfile.Quote(s.Component))
	}
	if len(s.Domains) > 0 {
		lines = append(lines, formatDomains(s.Domains))
	}
	if s.Replicas != 0 {
		lines = append(lines, fmt.Sprintf("replicas: %d", s.Replicas))
	}
	if s.System.Name != "" {
		lines = append(lines, "system: "+s.System.Name)
	}
	lines = append(lines, formatStorage(s)...)
	if s.State != "" {
		lines = append(lines, "state: "+yamlfile.Quote(s.State))
	}
	if s.Target != "" {
		lines = append(lines, "target: "+yamlfile.Quote(s.Target))
	}
	if len(s.Use) > 0 {
		lines = append(lines, "use: {"+join(s.Use, func(u Use) string {
			return yamlfile.Quote(u.Requirement) + ": " + yamlfile.Quote(u.Provider)
		})+"}")
	}
	settings, snippets := splitSnippets(s.Set)
	if len(settings) > 0 {
		lines = append(lines, "set:")
	}
	for _, setting := range settings {
		lines = append(lines, "  "+yamlfile.Quote(setting.Name)+": "+formatValue(setting))
	}
	lines = append(lines, snippets...)
	body := " {}"
	if len(lines) > 0 {
		body = "\n    " + strings.Join(lines, "\n    ")
	}
	fmt.Fprintf(out, "  %s:%s\n", yamlfile.Quote(s.Name), body)
}

func formatValue(s Setting) string {
	switch {
	case s.Entries != nil:
		return formatEntries(s.Entries)
	case s.Env != "":
		return "{env: " + yamlfile.Quote(s.Env) + "}"
	case s.File != "":
		return "{file: " + yamlfile.Quote(s.File) + "}"
	case s.Template != "":
		return "{template: " + yamlfile.Quote(s.Template) + "}"
	case s.List:
		return "[" + join(strings.FieldsFunc(s.Value, func(r rune) bool { return r == '\n' }), yamlfile.Quote) + "]"
	}
	return yamlfile.Quote(s.Value)
}

func writeGroups(out *bytes.Buffer, key string, groups []Group) {
	if len(groups) > 0 {
		fmt.Fprintf(out, "  %s:\n", key)
	}
	for _, group := range groups {
		fmt.Fprintf(out, "    - [%s]\n", join(group.Services, func(r Reference) string { return yamlfile.Quote(r.Name) }))
	}
}

func join[T any](items []T, format func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = format(item)
	}
	return strings.Join(texts, ", ")
}
