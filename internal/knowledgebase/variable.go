package knowledgebase

import "github.com/lipari-deploy/lipari/internal/diag"

// A VariableType says which values a variable takes.
type VariableType string

// The types of variable. Every value is kept as text; a list has one item on each line.
const (
	Text   VariableType = "text"   // one line
	Lines  VariableType = "lines"  // any number of lines
	Secret VariableType = "secret" // one line that is never shown
	Name   VariableType = "name"   // letters, digits, "_" and "-"
	Int    VariableType = "int"
	Float  VariableType = "float"
	Bool   VariableType = "bool"
	Host   VariableType = "host"
	Email  VariableType = "email"
	Path   VariableType = "path" // absolute
	Size   VariableType = "size" // kept in bytes
	List   VariableType = "list"
	Files  VariableType = "files" // a path, an archive, or the text of one file
	Map    VariableType = "map"   // names with values, one NAME=VALUE on each line
)

// A Variable is a value that a component needs.
type Variable struct {
	Name string
	Type VariableType
	// Ask and Help word the question for a missing value.
	Ask, Help string
	// Default is nil if there is none.
	Default *string
	// Generate makes up a secret that is not given.
	Generate bool
	// Login marks a value that a person needs in order to sign in, to be named after a deployment.
	Login bool
	// Fixed replaces a managed instance when the value changes.
	Fixed bool
	// PEM, if set, says what it holds. Key then names the variable with a certificate's private key.
	PEM PEM
	Key string
	// Choices, if any, are the only values allowed.
	Choices []string
	// Pattern is a regular expression that the whole value must match.
	Pattern string
	// Form says the pattern in words that follow "must be", or is empty.
	Form string
	// Min and Max bound a number, or the length of a text. Each is nil if there is none.
	Min, Max *float64
	At       diag.Position
}
