package template

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	gotemplate "text/template"
	"text/template/parse"
)

// A Template is a parsed text. It may be rendered from several goroutines at once.
type Template struct {
	name string
	// text is the whole output when parsed is nil.
	text   string
	parsed *gotemplate.Template
	fields [][]string
}

// Parse reads text, in the syntax of text/template, as a template over Scope. Any error is an
// *Error.
func Parse(name, text string, f Format) (*Template, error) {
	if !slices.Contains(Formats(), f) {
		return nil, &Error{Line: 1, Message: fmt.Sprintf("unknown format %q", f)}
	}
	if !strings.Contains(text, "{{") {
		return Literal(text), nil
	}
	parsed, err := gotemplate.New(treeName).Option("missingkey=error").Funcs(functions).Parse(text)
	if err != nil {
		return nil, syntaxError(err)
	}
	if len(parsed.Templates()) > 1 {
		return nil, &Error{Line: 1, Message: "a template cannot define another"}
	}
	if constant, ok := constantText(parsed.Root); ok {
		return Literal(constant), nil
	}
	fields := mentionedFields(parsed.Root)
	if err := insertEscapers(parsed.Root, text, f); err != nil {
		return nil, err
	}
	return &Template{name: name, parsed: parsed.Funcs(escapers), fields: fields}, nil
}

// Literal makes a template that renders as text, whatever that holds.
func Literal(text string) *Template {
	return &Template{text: text}
}

// Condition makes a template that renders as "true" if the pipeline holds, and as "" if not.
func Condition(name, pipeline string) (*Template, error) {
	if strings.Contains(pipeline, "{{") || strings.Contains(pipeline, "}}") {
		return nil, &Error{Line: 1, Message: "a condition is written without {{ }}, as in: not .Self.First"}
	}
	return Parse(name, "{{ if "+pipeline+" }}true{{ end }}", Data)
}

// Render gives the text for a scope; that of a nil template is empty. Its errors never quote a
// value, as any value may be a secret.
func (t *Template) Render(s *Scope) (string, error) {
	if text, ok := t.Constant(); ok {
		return text, nil
	}
	var out strings.Builder
	if err := t.parsed.Execute(&out, s); err != nil {
		if failure, ok := errors.AsType[Failure](err); ok {
			return "", failure
		}
		return "", fmt.Errorf("cannot render %s: %w", t.name, renderError(err))
	}
	return out.String(), nil
}

// Constant gives the template's text, if that is the same in every scope.
func (t *Template) Constant() (string, bool) {
	if t == nil {
		return "", true
	}
	return t.text, t.parsed == nil
}

// Fields lists the chains of fields from the root of the scope that the template mentions, such as
// {"Var", "title"}. The caller must not change them.
func (t *Template) Fields() [][]string {
	if t == nil {
		return nil
	}
	return t.fields
}

func constantText(root *parse.ListNode) (string, bool) {
	var all strings.Builder
	for _, node := range root.Nodes {
		text, ok := node.(*parse.TextNode)
		if !ok {
			return "", false
		}
		all.Write(text.Text)
	}
	return all.String(), true
}
