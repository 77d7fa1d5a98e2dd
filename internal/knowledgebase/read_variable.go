package knowledgebase

import (
	"cmp"
	"regexp"

	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

var variableTypes = []string{
	string(Text), string(Lines), string(Secret), string(Name), string(Int), string(Float),
	string(Bool), string(Host), string(Email), string(Path), string(Size), string(List), string(Files), string(Map),
}

func readVariables(n yamlfile.Node) []Variable {
	var variables []Variable
	for _, entry := range n.Entries() {
		v := readVariable(entry, false)
		checkKey(v, variables, entry.Key)
		variables = append(variables, v)
	}
	return variables
}

// readVariable lets only an input be a fixed secret: a component's fixed values are recorded in the clear.
func readVariable(entry yamlfile.Entry, input bool) Variable {
	fields := entry.Value.Fields("type", "ask", "help", "default", "generate", "login", "fixed", "choices", "pem", "key", "pattern", "form", "min", "max")
	v := Variable{
		Name:     valueName.read(entry.Key),
		Type:     cmp.Or(VariableType(fields.Get("type").OneOf(variableTypes...)), Text),
		Ask:      prose(fields.Get("ask")),
		Help:     prose(fields.Get("help")),
		Generate: fields.Get("generate").Bool(),
		Login:    fields.Get("login").Bool(),
		Fixed:    fields.Get("fixed").Bool(),
		Pattern:  readPattern(fields.Get("pattern")),
		Form:     prose(fields.Get("form")),
		At:       entry.Key.At,
	}
	readPEM(&v, fields)
	v.Min, v.Max = readBound(fields.Get("min"), v.Type), readBound(fields.Get("max"), v.Type)
	if v.Min != nil && v.Max != nil && *v.Max < *v.Min {
		fields.Get("max").Fail(`"max" is less than "min"`, "raise it")
	}
	single := v
	if v.Type == List || v.Type == Map {
		single = Variable{Type: Text, Pattern: v.Pattern}
	}
	for _, item := range fields.Get("choices").Items() {
		if choice := readValue(item, &single, "this choice"); choice != nil {
			v.Choices = append(v.Choices, *choice)
		}
	}
	if n := fields.Get("default"); n.Written() {
		v.Default = readValue(n, &v, "the default")
	}
	if v.Fixed && v.Type == Secret && !input {
		fields.Get("fixed").Fail("a secret cannot be fixed", "remove this")
	}
	if v.Generate && !v.generable() {
		fields.Get("generate").Fail("only a secret can be generated", `add "type: secret"`)
	} else if v.Generate && (v.Default != nil || len(v.Choices) > 0) {
		fields.Get("generate").Fail("a generated secret has no default or choices", "keep one or the other")
	}
	return v
}

func readPattern(n yamlfile.Node) string {
	pattern := n.Text()
	if _, err := regexp.Compile(pattern); err != nil {
		n.Fail("cannot use the pattern: "+err.Error(), "write it in RE2 syntax, in single quotes")
		return ""
	}
	return pattern
}

func readBound(n yamlfile.Node, t VariableType) *float64 {
	if t == Size {
		if bytes, ok := n.Size(); ok {
			return new(float64(bytes))
		}
	} else if number, ok := n.Number(); ok {
		return &number
	}
	return nil
}

// readValue returns nil if the node is not a value of the variable.
func readValue(n yamlfile.Node, v *Variable, what string) *string {
	read := n.Verbatim
	if n.Kind() == yamlfile.List && (v.Type == List || v.Type == Lines || v.Type == Map) {
		read = n.Lines
	}
	text, ok := read()
	if !ok {
		return nil
	}
	canonical, err := v.Parse(text)
	if err != nil {
		n.Fail(what+" "+err.Error(), "change it, or the variable's rules")
		return nil
	}
	return &canonical
}

// ReadVariables reads a map of variables as a component has them, for another file that has some.
func ReadVariables(n yamlfile.Node) []Variable {
	var variables []Variable
	for _, entry := range n.Entries() {
		variables = append(variables, readVariable(entry, true))
	}
	return variables
}
