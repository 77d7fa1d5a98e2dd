package toscamodel

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"
)

func (v Value) writeJSON(b *strings.Builder) {
	switch v.Kind {
	case Null:
		b.WriteString("null")
	case Boolean:
		b.WriteString(v.Text)
	case Integer, Float:
		switch {
		case json.Valid([]byte(v.Text)):
			b.WriteString(v.Text)
		case math.IsInf(v.Number, 0) || math.IsNaN(v.Number):
			writeJSONString(b, v.Text)
		default:
			b.WriteString(strconv.FormatFloat(v.Number, 'f', -1, 64))
		}
	case String, Quantity:
		writeJSONString(b, v.Text)
	case Call:
		Value{Kind: Map, Keys: []Value{Text("$" + v.Text)}, Items: []Value{{Kind: List, Items: v.Items}}}.writeJSON(b)
	case List, Map:
		brackets := "[]"
		if v.Kind == Map {
			brackets = "{}"
		}
		b.WriteByte(brackets[0])
		for i, item := range v.Items {
			if i > 0 {
				b.WriteByte(',')
			}
			if v.Kind == Map {
				writeJSONString(b, v.Keys[i].String())
				b.WriteByte(':')
			}
			item.writeJSON(b)
		}
		b.WriteByte(brackets[1])
	}
}

func writeJSONString(b *strings.Builder, text string) {
	quoted, _ := json.Marshal(text) // A string always can be.
	b.Write(quoted)
}
