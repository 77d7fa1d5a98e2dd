package xmpp

import "strings"

// A Form is a data form (XEP-0004).
type Form struct {
	// Type is "form" to ask, "submit" to answer, or "result" to report.
	Type         string   `xml:"type,attr"`
	Title        string   `xml:"title,omitempty"`
	Instructions []string `xml:"instructions"`
	Fields       []Field  `xml:"field"`
}

// A Field is one entry of a form.
type Field struct {
	Var         string    `xml:"var,attr,omitempty"`
	Type        FieldType `xml:"type,attr,omitempty"`
	Label       string    `xml:"label,attr,omitempty"`
	Description string    `xml:"desc,omitempty"`
	Required    *struct{} `xml:"required"`
	// Values are text that XML can hold: encode bytes first.
	Values  []string `xml:"value"`
	Options []Option `xml:"option"`
}

// A FieldType says how a client shows a field.
type FieldType string

// The field types.
const (
	Boolean     FieldType = "boolean"
	Fixed       FieldType = "fixed"
	Hidden      FieldType = "hidden"
	ListMulti   FieldType = "list-multi"
	ListSingle  FieldType = "list-single"
	TextMulti   FieldType = "text-multi"
	TextPrivate FieldType = "text-private"
	TextSingle  FieldType = "text-single"
)

// An Option is one choice of a list.
type Option struct {
	Label string `xml:"label,attr,omitempty"`
	Value string `xml:"value"`
}

// Lookup returns a field's values, and whether the form has the field. The form may be nil.
func (f *Form) Lookup(name string) ([]string, bool) {
	if f == nil {
		return nil, false
	}
	for _, field := range f.Fields {
		if field.Var == name {
			return field.Values, true
		}
	}
	return nil, false
}

// Value returns a field's values, one a line, or "". The form may be nil.
func (f *Form) Value(name string) string {
	values, _ := f.Lookup(name)
	return strings.Join(values, "\n")
}
