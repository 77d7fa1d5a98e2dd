package knowledgebase

import (
	"cmp"
	_ "embed" // for the script that places a snippet

	"github.com/lipari-deploy/lipari/internal/template"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// SnippetPrefix comes before a snippet's kind in the name of its value.
const SnippetPrefix = "snippets."

// A Snippet is a kind of configuration text that a design may add to a service.
type Snippet struct {
	Name, Help string
	// State is the one that places it: after its own actions, or before them if Early.
	State string
	Early bool
	File  *template.Template
	// Script places it. Its environment lacks DO, and the text comes on its standard input.
	Script Script
}

//go:embed snippet.sh
var snippetScript string

func (r *reader) readSnippets(top yamlfile.Fields) {
	c := r.component
	for _, entry := range top.Get("snippets").Entries() {
		fields := entry.Value.Fields("help", "file", "group", "state", "early", "check_file", "check", "reload", "restart")
		s := Snippet{
			Name: plainName.read(entry.Key), Help: prose(fields.Get("help")), Early: fields.Get("early").Bool(),
			State: cmp.Or(readReference(fields.Get("state"), "state", names(c.States)), c.Goal),
		}
		if state := c.State(s.State); state != nil && state.Cacheable {
			entry.Key.Fail("a cacheable state cannot take a snippet", `name a later one under "state"`)
		}
		if c.Managed != "" {
			entry.Key.Fail("a managed component has no machine to put a snippet on", "use a variable")
		}
		if fields.Get("reload").Given() && fields.Get("restart").Given() {
			fields.Get("restart").Fail(`a snippet cannot have both "reload" and "restart"`, "keep one")
		}
		where := place{state: s.State}
		s.File = r.readPath(fields.Get("file"), where)
		s.Script = Script{Name: "snippet.sh", Text: snippetScript, Env: []Setting{
			{"KIND", template.Literal(s.Name)}, {"FILE", s.File}, {"GROUP", r.word(fields.Get("group"), where)},
			{"CHECK_FILE", template.Literal(fields.Get("check_file").Text())}, {"CHECK", template.Literal(fields.Get("check").Text())},
			{"RELOAD", r.word(fields.Get("reload"), where)}, {"RESTART", r.word(fields.Get("restart"), where)},
		}}
		c.Snippets = append(c.Snippets, s)
	}
}
