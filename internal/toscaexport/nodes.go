package toscaexport

import (
	"slices"
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/internal/bundle"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/filler"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/lazy"
	"github.com/lipari-deploy/lipari/internal/topology"
	"github.com/lipari-deploy/lipari/internal/toscaprofile"
	"github.com/lipari-deploy/lipari/internal/units"
)

// A node is a service's node template in the making.
type node struct {
	*export
	service             *topology.Service
	entry               design.Service
	metadata, artifacts lines
}

func (e *export) node(s *topology.Service) lines {
	n := &node{export: e, service: s}
	if s.Listed != nil {
		n.entry = *s.Listed
	}
	n.artifacts.add("lipari_component: {type: %s, file: %s}", toscaprofile.ComponentArtifact, componentFolder(s.Component))
	if n.entry.State != "" {
		n.metadata.add("%s: %s", toscaprofile.StateKey, quote(n.entry.State))
	}
	properties := n.properties("", s.Component.Variables)
	var requirements, out lines
	if n.entry.Target != "" {
		requirements.add("- host: %s", targetNode(n.entry.Target))
	}
	for _, l := range s.Links {
		if further := l.Requirement.ByName && l.Requirement.Family != ""; !l.Relay && !further {
			requirements.item(quote(toscaprofile.RequirementName(l.Requirement)), n.requirement(l))
		}
	}
	out.add("type: %s", toscaprofile.NodeType(s.Component.Name))
	out.nest("metadata", n.metadata)
	out.nest("properties", properties)
	if count := n.entry.Replicas; count > 0 && s.Component.Managed == "" {
		out.add("capabilities: {scalable: {properties: {min_instances: %d, default_instances: %[1]d, max_instances: %d}}}", count, design.MaxReplicas)
	}
	out.nest("requirements", requirements)
	out.nest("artifacts", n.artifacts)
	return out
}

func (n *node) requirement(l *topology.Link) lines {
	q := l.Requirement
	typeName, accepted := toscaprofile.BindingType(q.Port), toscaprofile.Accepted(n.components, q.Port)
	if q.Event {
		typeName, accepted = toscaprofile.EventType(l.Provider.Component.Name), l.Port().Accepts
	}
	properties := n.properties(q.Name+".", accepted)
	if alias := strings.TrimPrefix(q.Name, knowledgebase.EventPrefix); q.Many && alias != l.Provider.Name {
		properties.add("%s: %s", toscaprofile.Alias, quote(alias))
	}
	relationship := lines{"type: " + typeName}
	relationship.nest("properties", properties)
	out := lines{"node: " + quote(l.Provider.Name)}
	out.nest("relationship", relationship)
	return out
}

// properties words the values that the design or a person gave. The component supplies the others.
func (n *node) properties(prefix string, variables []knowledgebase.Variable) lines {
	var out lines
	for _, v := range variables {
		var setting design.Setting
		if at := slices.IndexFunc(n.entry.Set, func(s design.Setting) bool { return s.Name == prefix+v.Name }); at >= 0 {
			setting = n.entry.Set[at]
		}
		value, known := n.values.Get(n.service.Name + "." + prefix + v.Name)
		text := value.Text.Reveal()
		switch {
		case setting.Env != "":
			n.metadata.add("%s.%s: %s", toscaprofile.EnvKey, setting.Name, quote(setting.Env))
		case setting.Template != "" && value.Secret && !strings.Contains(setting.Template, ".Var"):
			out.add("%s: {get_input: %s}", quote(v.Name), n.secretInput(value.Name))
		case setting.Template != "" && n.function(setting.Template, v) != "":
			out.add("%s: %s", quote(v.Name), n.function(setting.Template, v))
		case setting.Template != "":
			n.metadata.add("%s.%s: %s", toscaprofile.TemplateKey, setting.Name, quote(setting.Template))
		case setting.Name == "" && value.Origin != filler.FromAnswer:
		case value.Secret:
			out.add("%s: {get_input: %s}", quote(v.Name), n.secretInput(value.Name))
		case n.values.Archives()[text] != nil:
			path := "files/" + strings.TrimPrefix(text, bundle.DigestPrefix)[:16] + ".zip"
			n.files[path] = n.values.Archives()[text]
			n.artifacts.add("%s: {type: lipari.artifacts.Files, file: %s}", quote(v.Name), path)
		case known:
			out.add("%s: %s", quote(v.Name), scalar(v.Type, text))
		default:
			n.problems.Add(setting.ValueAt, "cannot read "+value.Name, `"lipari plan" says why`)
		}
	}
	return out
}

// scalar writes a value, as the filler keeps it, in its TOSCA type.
func scalar(t knowledgebase.VariableType, text string) string {
	switch t {
	case knowledgebase.Int, knowledgebase.Bool:
		return text
	case knowledgebase.Float:
		if !strings.Contains(text, ".") {
			return text + ".0"
		}
		return text
	case knowledgebase.Size:
		size, _ := strconv.ParseInt(text, 10, 64)
		if size%(1<<20) == 0 {
			return strconv.FormatInt(size>>20, 10) + " MiB"
		}
		return text + " B"
	case knowledgebase.List:
		return list(strings.FieldsFunc(text, func(r rune) bool { return r == '\n' }))
	}
	return quote(text)
}

var inputUse = lazy.Regexp(`\{\{ ?\.Var\.(\w+) ?\}\}`)

// function words a template that only puts inputs in text, or returns "".
func (e *export) function(template string, v knowledgebase.Variable) string {
	uses, texts := inputUse().FindAllStringSubmatch(template, -1), inputUse().Split(template, -1)
	wanted := toscaprofile.ValueType(v.Type)
	var parts []string
	for i, text := range texts {
		if strings.Contains(text, "{{") {
			return ""
		} else if text != "" {
			parts = append(parts, quote(text))
		}
		if i < len(uses) {
			if inputType(e.Design.Input(uses[i][1]).Type) != wanted {
				return ""
			}
			parts = append(parts, "{get_input: "+quote(uses[i][1])+"}")
		}
	}
	switch {
	case len(parts) == 1 && len(uses) == 1:
		return parts[0]
	case wanted == "string" && len(parts) > 0:
		return "{concat: [" + strings.Join(parts, ", ") + "]}"
	}
	return ""
}

// targetNode cannot be the name of a service.
func targetNode(id string) string { return "target_" + id }

func target(t design.Target) lines {
	var properties, hosts lines
	for _, setting := range [][2]string{{"name", t.Name}, {"mirror", t.Mirror}, {"transport", t.Transport}} {
		if setting[1] != "" {
			properties.add("%s: %s", setting[0], quote(setting[1]))
		}
	}
	for _, key := range design.CloudSettings(t.Kind) {
		switch value, set := t.Settings[key]; {
		case !set:
		case slices.Contains(toscaprofile.ListSettings, key):
			properties.add("%s: %s", key, list(t.List(key)))
		case key == "burstable":
			properties.add("%s: %s", key, value)
		default:
			properties.add("%s: %s", key, quote(value))
		}
	}
	for _, h := range t.Hosts {
		hosts.add("- host: %s", quote(h.SSH))
		if h.Address != "" {
			hosts.add("  address: %s", quote(h.Address))
		}
		if h.Zone != "" {
			hosts.add("  zone: %s", quote(h.Zone))
		}
		if h.Cents > 0 {
			hosts.add("  cost: %s", price(h.Cents))
		}
	}
	properties.nest("hosts", hosts)
	out := lines{"type: " + toscaprofile.TargetType(t.Kind)}
	out.nest("properties", properties)
	return out
}

func price(cents int64) string { return scalar(knowledgebase.Float, units.FormatCents(cents)) }
