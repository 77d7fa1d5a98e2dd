package knowledgebase

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/template"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// A variants table gives, for each key that says what an action or a check is, the other keys that
// it may have.
type variants map[string][]string

var actionKeys = variants{
	string(InstallPackages): {},
	string(RemovePackages):  {},
	string(WriteFile):       {"template", "source", "archive", "format", "mode", "owner", "group", "reload", "restart"},
	string(InstallProgram):  {"path", "mode", "restart"},
	string(RemoveFile):      {"reload", "restart"},
	string(MakeDirectory):   {"mode", "owner", "group"},
	string(SetService):      {"state"},
	string(RunScript):       {"env", "stdin", "format", "outputs", "secret_outputs"},
	string(MakeResource):    {"with", "outputs", "secret_outputs"},
}

// read returns the kind and the fields of a node. The kind is "" if it has none, or several.
func (v variants) read(n yamlfile.Node, what string, common ...string) (string, yamlfile.Fields) {
	kinds := slices.Sorted(maps.Keys(v))
	var found []yamlfile.Entry
	var unknown []yamlfile.Entry
	for _, entry := range n.Entries() {
		if _, ok := v[strings.ReplaceAll(entry.Name, "-", "_")]; ok {
			found = append(found, entry)
		} else if !slices.Contains(common, entry.Name) && !v.hasKey(entry.Name) {
			unknown = append(unknown, entry)
		}
	}
	switch {
	case len(found) == 1 && found[0].Value.Require("give it a value"):
		kind := strings.ReplaceAll(found[0].Name, "-", "_")
		return kind, n.Fields(slices.Concat([]string{kind}, v[kind], common)...)
	case len(found) > 1:
		found[1].Key.Fail(fmt.Sprintf("one %s cannot be both %q and %q", what, found[0].Name, found[1].Name), `make two, each after its own "- "`)
	case len(found) == 0 && len(unknown) > 0:
		unknown[0].Key.Fail(fmt.Sprintf("unknown %s %s", what, diag.Quote(unknown[0].Name)), diag.Suggest(unknown[0].Name, kinds))
	case len(found) == 0:
		n.Fail(fmt.Sprintf("this %s does not say what it does", what), "give it one of the keys "+strings.Join(kinds, ", "))
	}
	return "", yamlfile.Fields{}
}

func (v variants) hasKey(key string) bool {
	for _, keys := range v {
		if slices.Contains(keys, key) {
			return true
		}
	}
	return false
}

func (r *reader) readActions(n yamlfile.Node, where place) []Action {
	var actions []Action
	for _, item := range n.Items() {
		actions = append(actions, r.readAction(item, where))
	}
	return actions
}

func (r *reader) readAction(n yamlfile.Node, where place) Action {
	kind, fields := actionKeys.read(n, "action", "if", "systems", "each")
	if kind == "" {
		return Action{}
	}
	a := Action{
		Kind:    ActionKind(kind),
		Systems: readReferences(fields.Get("systems"), "system of this component", r.component.Systems),
		If:      r.condition(fields.Get("if"), where),
		Each:    readReference(fields.Get("each"), "requirement", names(r.component.Requires)),
		Owner:   r.word(fields.Get("owner"), where),
		Group:   r.word(fields.Get("group"), where),
		Reload:  r.words(fields.Get("reload"), where),
		Restart: r.words(fields.Get("restart"), where),
		At:      n.At,
	}
	switch subject := fields.Get(kind); a.Kind {
	case InstallPackages, RemovePackages:
		if subject.Kind() == yamlfile.Scalar && isTemplate(subject.Text()) {
			a.PackageLists = r.words(subject, where)
		} else if a.Packages = packageName.readAll(subject); len(a.Packages) == 0 {
			subject.Fail(subject.Label+" names no package", packageName.rule)
		}
	case WriteFile:
		a.Target, a.Mode = r.readPath(subject, where), readMode(fields.Get("mode"), 0o644)
		if a.Archive = r.word(fields.Get("archive"), where); !fields.Get("archive").Given() {
			a.Content = r.readContent(fields, where)
		} else if fields.Get("source").Given() || fields.Get("template").Given() {
			fields.Get("archive").Fail(`a file with an "archive" has no "template" or "source"`, "keep one")
		}
	case InstallProgram:
		a.Program = plainName.read(subject)
		a.Target, a.Mode = r.readPath(fields.Get("path"), where), readMode(fields.Get("mode"), 0o755)
	case RemoveFile:
		a.Target = r.readPath(subject, where)
	case MakeDirectory:
		a.Target, a.Mode = r.readPath(subject, where), readMode(fields.Get("mode"), 0o755)
	case SetService:
		a.Target = r.word(subject, where)
		a.State = cmp.Or(fields.Get("state").OneOf("running", "stopped", "reloaded", "restarted"), "running")
	case RunScript:
		a.Script = r.readScript(fields, where)
		r.readOutputs(&a, fields, where)
	case MakeResource:
		r.readResource(&a, fields, where)
	}
	r.checkHost(n, a.Kind == MakeResource)
	return a
}

func (r *reader) readPath(n yamlfile.Node, where place) *template.Template {
	n.Require("give a path on the machine")
	if text := n.Token(); text != "" && !strings.HasPrefix(text, "{{") && (!path.IsAbs(text) || path.Clean(text) == "/") {
		n.Fail(n.Label+" must be an absolute path below the root", "write it in full, as in /etc/example.conf")
	}
	return r.word(n, where)
}

func readMode(n yamlfile.Node, otherwise uint32) uint32 {
	if !n.Given() {
		return otherwise
	}
	mode, err := strconv.ParseUint(strings.TrimPrefix(n.Name(), "0o"), 8, 12)
	if err != nil {
		n.Fail(n.Label+" is not an octal mode", "write it as in 0640")
	}
	return uint32(mode)
}

func (r *reader) readContent(fields yamlfile.Fields, where place) *template.Template {
	source, rendered, format := fields.Get("source"), fields.Get("template"), fields.Get("format")
	switch {
	case rendered.Given() == source.Given():
		source.Fail(`a file needs exactly one of "template" and "source"`, `name a template to render, or a source to copy as it is`)
		return nil
	case rendered.Given():
		return r.templateFile(rendered, format, where)
	case format.Given():
		format.Fail("a source is copied as it is, and has no format", `remove this, or use "template"`)
	}
	_, data := r.folder.bytes(source)
	return template.Literal(string(data))
}

func (r *reader) readScript(fields yamlfile.Fields, where place) *Script {
	script := &Script{Env: r.readSettings(fields.Get("env").Entries(), envName, where)}
	script.Name, script.Text = r.folder.text(fields.Get("run"))
	if stdin, format := fields.Get("stdin"), fields.Get("format"); stdin.Given() {
		script.Stdin = r.templateFile(stdin, format, where)
	} else if format.Given() {
		format.Fail(`"format" is that of "stdin", and there is none`, "remove it; a script is never a template")
	}
	return script
}

func (r *reader) readOutputs(a *Action, fields yamlfile.Fields, where place) {
	a.Outputs, a.SecretOutputs = valueName.readAll(fields.Get("outputs")), valueName.readAll(fields.Get("secret_outputs"))
	r.outputs = slices.Concat(r.outputs, a.Outputs, a.SecretOutputs)
	for _, name := range a.SecretOutputs {
		if slices.Contains(a.Outputs, name) {
			fields.Get("secret_outputs").Fail(fmt.Sprintf("the output %q is both secret and not", name), "list it once")
		}
	}
	if where.cached && len(a.Outputs)+len(a.SecretOutputs) > 0 {
		r.file.Problems.Add(a.At, "a cacheable state cannot have outputs", uncache)
	}
}
