package knowledgebase

import (
	"errors"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/template"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// A place is the part of a component that a template is in, which decides what it can see. The
// zero place, as for an operation, sees every requirement.
type place struct {
	state, port            string
	send, cached, draining bool
	refusal                bool
}

// A placedTemplate is a template with what is needed to check it and to point into it.
type placedTemplate struct {
	*template.Template
	place
	text string
	// at gives the position of a line of the text.
	at func(line int) diag.Position
}

func isTemplate(text string) bool { return strings.Contains(text, "{{") }

// word reads a path, a unit or an owner.
func (r *reader) word(n yamlfile.Node, where place) *template.Template {
	if !n.Given() {
		return nil
	}
	return r.inline(n, n.Token(), template.Data, where)
}

func (r *reader) words(n yamlfile.Node, where place) []*template.Template {
	var list []*template.Template
	for _, item := range n.Items() {
		if item.Given() {
			list = append(list, r.word(item, where))
		}
	}
	return list
}

// inline parses a template that is written in component.yaml, at a node.
func (r *reader) inline(n yamlfile.Node, text string, format template.Format, where place) *template.Template {
	if !isTemplate(text) {
		return template.Literal(text)
	}
	parsed, err := template.Parse(n.At.File, text, format)
	return r.keep(placedTemplate{parsed, where, text, linesOf(n)}, err)
}

func (r *reader) condition(n yamlfile.Node, where place) *template.Template {
	if !n.Written() || !n.Require("give a condition, such as .Self.First") {
		return nil
	}
	pipeline := n.Token()
	if strings.HasPrefix(pipeline, "{{") && strings.HasSuffix(pipeline, "}}") {
		pipeline = pipeline[2 : len(pipeline)-2]
	}
	if pipeline == "" {
		n.Fail("the condition is empty", "give one, such as .Self.First")
		return nil
	}
	parsed, err := template.Condition(n.At.File, pipeline)
	return r.keep(placedTemplate{parsed, where, pipeline, linesOf(n)}, err)
}

func linesOf(n yamlfile.Node) func(int) diag.Position {
	return func(line int) diag.Position {
		if n.TextLine(line) == n.At.Line {
			return n.At
		}
		return diag.Position{File: n.At.File, Line: n.TextLine(line), Column: 1}
	}
}

// templateFile parses the template in the file that a node names.
func (r *reader) templateFile(n, formatNode yamlfile.Node, where place) *template.Template {
	var formats []string
	for _, format := range template.Formats() {
		formats = append(formats, string(format))
	}
	format := template.Format(formatNode.OneOf(formats...))
	name, text := r.folder.text(n)
	if name == "" {
		return nil
	}
	if format == "" {
		format = template.FormatFor(name)
	}
	file := r.folder.shown(name)
	parsed, err := template.Parse(file, text, format)
	return r.keep(placedTemplate{parsed, where, text, func(line int) diag.Position {
		return diag.Position{File: file, Line: line, Column: 1}
	}}, err)
}

// keep reports a template that did not parse, or else notes it for checkMentions.
func (r *reader) keep(t placedTemplate, err error) *template.Template {
	if err == nil {
		r.templates = append(r.templates, t)
		return t.Template
	}
	r.unparsed = true
	line, message := 1, err.Error()
	if failure, ok := errors.AsType[*template.Error](err); ok {
		line, message = max(failure.Line, 1), failure.Message
	}
	r.file.Problems.Add(t.at(line), "cannot use the template: "+message, "")
	return nil
}
