package toscaimport

import (
	"bytes"
	"embed"
	"path"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/toscamodel"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// runners are the scripts that call an implementation on its machine.
//
//go:embed machine/*.sh machine/*.py
var runners embed.FS

// A language is one in which an operation can be implemented.
type language struct {
	runner, interpreter string
	packages            []string
}

var (
	shell    = &language{runner: "script.sh"}
	python   = &language{runner: "script.sh", interpreter: "/usr/bin/python3", packages: []string{"python3"}}
	playbook = &language{runner: "playbook.py", packages: []string{"ansible-core", "python3-apt"}}
)

func isPlaybook(a *toscamodel.Artifact) bool {
	return slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(path.Ext(a.File)))
}

// languageOf returns nil for an implementation that Lipari cannot run.
func languageOf(a *toscamodel.Artifact, content []byte) *language {
	extension := strings.ToLower(path.Ext(a.File))
	first, _, _ := bytes.Cut(content, []byte("\n"))
	hashbang := bytes.HasPrefix(first, []byte("#!"))
	switch {
	case isPlaybook(a):
		return playbook
	case extension == ".py" || hashbang && bytes.Contains(first, []byte("python")) || a.Type.Is("tosca.artifacts.Implementation.Python"):
		return python
	case extension == ".sh" || extension == ".bash" || hashbang || a.Type.Is("tosca.artifacts.Implementation.Bash"):
		return shell
	}
	return nil
}

// runner adds one of Lipari's scripts to a component.
func (g *generated) runner(name, as string) string {
	content, err := runners.ReadFile("machine/" + name)
	if err != nil {
		panic(err) // they are built in
	}
	g.files[as] = content
	return as
}

// implementation returns a call's script with LF line ends, or after saying why not an empty one, with
// which the rest can still be planned.
func (tr *translation) implementation(c *call) ([]byte, *language) {
	a := c.Implementation
	files := tr.read(a)
	var content []byte
	if len(files) == 1 && files[0].name == "" {
		content = files[0].content
	} else if files != nil {
		tr.obstacle(a.At, "name one file", "%s is a folder", diag.Quote(a.File))
	}
	text, err := yamlfile.Decode(a.File, content)
	lang := languageOf(a, text)
	switch {
	case lang == nil:
		tr.obstacle(a.At, "give it a shell script or an Ansible playbook", "Lipari cannot run %s, which implements %s of %s", diag.Quote(a.File), c.Name, c.unit)
		return nil, shell
	case err != nil:
		return content, lang // in an older encoding, which its interpreter may well take
	}
	return text, lang
}

// actions returns all that a call takes: its files, and then its run.
func (tr *translation) actions(c *call) []action {
	u, g := c.unit, c.unit.generated
	script, lang := tr.implementation(c)
	g.packages = append(g.packages, lang.packages...)
	at := u.home(c.Implementation)
	actions := slices.Concat(c.files, u.place([]file{{content: script}}, at))
	for _, a := range c.Dependencies {
		// An implementation finds these where the archive has them, or beside itself.
		files := tr.read(a)
		for _, place := range slices.Compact([]string{u.home(a), path.Join(path.Dir(at), path.Base(a.Path))}) {
			actions = append(actions, u.place(files, place)...)
		}
	}
	run := tr.run(c, lang, at)
	if c.moment == watching {
		runner := u.folder() + "/." + lang.runner
		actions = append(actions, action{File: runner, Source: run.Run, Mode: "0755"})
		run.Run = g.runner("changed.sh", "if-changed/"+run.Run)
		run.Env["LIPARI_RUNNER"], run.Env["LIPARI_WATCHED"] = runner, tr.templateOf(c.watched)
		run.Env["LIPARI_WATCHER"] = c.link.name + "-" + run.Env["TARGET"]
	}
	actions = append(actions, run)
	if c.link != nil && c.link.from == u && !c.link.late {
		for i := range actions {
			actions[i].Each = c.link.name
		}
	}
	return actions
}

func (tr *translation) run(c *call, lang *language, script string) action {
	u, g := c.unit, c.unit.generated
	// The runner's name is what the user sees running.
	run := action{Run: g.runner(lang.runner, spell(c.Name, "_")+path.Ext(lang.runner)), Env: c.ends()}
	if lang == playbook {
		run.Stdin, run.Format = g.store([]byte(tr.templateOf(c.arguments))), "data"
	} else {
		for i, name := range c.arguments.Keys {
			run.Env[name.Text] = tr.templateOf(c.arguments.Items[i])
		}
	}
	var pairs, optional []string
	for _, o := range c.outputs {
		if !o.required {
			optional = append(optional, o.key)
		}
		if pairs = append(pairs, o.key+"="+variableName(o.name)); o.secret {
			run.SecretOutputs = append(run.SecretOutputs, o.key)
		} else {
			run.Outputs = append(run.Outputs, o.key)
		}
	}
	run.Env["LIPARI_FILE"], run.Env["LIPARI_FOLDER"], run.Env["LIPARI_OUTPUTS"] = literal(script), u.folder(), strings.Join(pairs, " ")
	run.Env["LIPARI_OPERATION"] = literal(c.Name)
	if len(optional) > 0 {
		run.Env["LIPARI_OPTIONAL"] = strings.Join(optional, " ")
	}
	if lang.interpreter != "" {
		run.Env["LIPARI_INTERPRETER"] = lang.interpreter
	}
	if c.link == nil && c.moment == entering && g.artifacts != "" {
		run.Env["LIPARI_ARTIFACTS"] = g.artifacts // so that the operation runs again for a new version
	}
	return run
}

// ends names the instances that a relationship's call is about.
func (c *call) ends() map[string]string {
	const self = "{{ .Self.Name }}"
	switch l := c.link; {
	case l == nil:
		return map[string]string{}
	case l.late:
		return map[string]string{"SOURCE": "{{ .Client.Name }}", "TARGET": self}
	case l.from != c.unit:
		return map[string]string{"SOURCE": l.from.service, "TARGET": self}
	case l.port != nil:
		return map[string]string{"SOURCE": self, "TARGET": l.to.service}
	}
	c.link.returns["self_name"] = self
	return map[string]string{"SOURCE": self, "TARGET": "{{ .Use." + c.link.name + ".self_name }}"}
}
