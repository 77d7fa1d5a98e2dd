package zephyrus

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
)

// Write prints the answer as JSON. It encodes one item at a time, since holding the text of a
// large answer costs more than solving it.
func (a *Answer) Write(w io.Writer) error {
	o := &objectWriter{out: bufio.NewWriterSize(w, 64<<10)}
	o.encoder = json.NewEncoder(&o.item)
	o.encoder.SetEscapeHTML(false)
	writeField(o, "status", a.Status)
	if a.Status == Infeasible {
		writeField(o, "causes", a.Causes)
		return o.close()
	}
	writeField(o, "cost", a.Cost)
	writeField(o, "bound", a.Bound)
	writeField(o, "score", a.Score)
	if len(a.Variables) > 0 {
		writeField(o, "variables", a.Variables)
	}
	writeField(o, "version", a.Version)
	writeList(o, "locations", a.Locations)
	writeList(o, "components", a.Components)
	writeList(o, "bindings", a.Bindings)
	return o.close()
}

// An objectWriter writes one indented JSON object. Like its bufio.Writer, it keeps the first error
// for the end.
type objectWriter struct {
	out     *bufio.Writer
	encoder *json.Encoder
	item    bytes.Buffer
	begun   bool
	err     error
}

func (o *objectWriter) text(s string) { _, _ = o.out.WriteString(s) }

func (o *objectWriter) key(name string) {
	separator := ","
	if !o.begun {
		separator, o.begun = "{", true
	}
	o.text(separator + "\n \"" + name + "\": ")
}

func (o *objectWriter) close() error {
	o.text("\n}\n")
	if o.err != nil {
		return o.err
	}
	return o.out.Flush()
}

func writeValue[T any](o *objectWriter, indent string, value *T) {
	o.item.Reset()
	o.encoder.SetIndent(indent, " ")
	if err := o.encoder.Encode(value); err != nil && o.err == nil {
		o.err = err
	}
	_, _ = o.out.Write(bytes.TrimSuffix(o.item.Bytes(), []byte("\n")))
}

func writeField[T any](o *objectWriter, name string, value T) {
	o.key(name)
	writeValue(o, " ", &value)
}

func writeList[T any](o *objectWriter, name string, items []T) {
	o.key(name)
	o.text("[")
	for i := range items {
		if i > 0 {
			o.text(",")
		}
		o.text("\n  ")
		writeValue(o, "  ", &items[i])
	}
	o.text("\n ]")
}
