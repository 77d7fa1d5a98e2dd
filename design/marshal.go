package design

import (
	"bytes"
	"fmt"
	"strings"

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
	if kind := yamlfile.Quote(d.Target.Kind); d.Target.Mirror != "" {
		fmt.Fprintf(&out, "target:\n  %s:\n    mirror: %s\n", kind, yamlfile.Quote(d.Target.Mirror))
	} else if d.Target.Kind != "" {
		fmt.Fprintf(&out, "target: %s\n", kind)
	}
	out.WriteString("services:\n")
	for _, service := range d.Services {
		writeService(&out, service)
	}
	if len(d.Apart)+len(d.Together) > 0 {
		out.WriteString("placement:\n")
		writeGroups(&out, "apart", d.Apart)
		writeGroups(&out, "together", d.Together)
	}
	return out.Bytes()
}

func writeService(out *bytes.Buffer, s Service) {
	var lines []string
	if s.Component != "" && s.Component != s.Name {
		lines = append(lines, "component: "+yamlfile.Quote(s.Component))
	}
	if s.Replicas != 0 {
		lines = append(lines, fmt.Sprintf("replicas: %d", s.Replicas))
	}
	if s.State != "" {
		lines = append(lines, "state: "+yamlfile.Quote(s.State))
	}
	if len(s.Use) > 0 {
		lines = append(lines, "use: {"+join(s.Use, func(u Use) string {
			return yamlfile.Quote(u.Requirement) + ": " + yamlfile.Quote(u.Provider)
		})+"}")
	}
	if len(s.Set) > 0 {
		lines = append(lines, "set:")
	}
	for _, setting := range s.Set {
		lines = append(lines, "  "+yamlfile.Quote(setting.Name)+": "+formatValue(setting))
	}
	body := " {}"
	if len(lines) > 0 {
		body = "\n    " + strings.Join(lines, "\n    ")
	}
	fmt.Fprintf(out, "  %s:%s\n", yamlfile.Quote(s.Name), body)
}

func formatValue(s Setting) string {
	switch {
	case s.Env != "":
		return "{env: " + yamlfile.Quote(s.Env) + "}"
	case s.File != "":
		return "{file: " + yamlfile.Quote(s.File) + "}"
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
