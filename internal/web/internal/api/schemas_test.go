package api

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/web/wire"
)

var update = flag.Bool("update", false, "write the schemas of openapi.yaml from the Go types")

// bodies are the types that requests and replies have at their top.
var bodies = []reflect.Type{
	reflect.TypeFor[report.Component](), reflect.TypeFor[report.Plan](), reflect.TypeFor[report.Status](), reflect.TypeFor[report.Deed](),
	reflect.TypeFor[wire.Draft](), reflect.TypeFor[wire.DraftRequest](), reflect.TypeFor[wire.AnswerRequest](), reflect.TypeFor[preview](),
	reflect.TypeFor[wire.RunRequest](), reflect.TypeFor[wire.RunOptions](), reflect.TypeFor[wire.EventPage](),
	reflect.TypeFor[wire.Secret](), reflect.TypeFor[report.Alert](), reflect.TypeFor[report.Operation](),
	reflect.TypeFor[wire.PlanRequest](), reflect.TypeFor[wire.PlanReply](), reflect.TypeFor[report.Revision](),
	reflect.TypeFor[report.LogLine](), reflect.TypeFor[report.Delivery](), reflect.TypeFor[report.Diagnosis](),
	reflect.TypeFor[wire.Chore](), reflect.TypeFor[wire.ChoreRequest](), reflect.TypeFor[wire.ErrorReply](),
}

func TestSchemasFollowTheGoTypes(t *testing.T) {
	const heading = "\n  schemas:\n"
	g := generator{t, recordedValues(t), map[string]reflect.Type{}, map[string]string{}}
	for _, body := range bodies {
		g.schema(body)
	}
	written, _, _ := bytes.Cut(description, []byte(heading))
	want := string(written) + heading
	for _, name := range slices.Sorted(maps.Keys(g.objects)) {
		want += g.objects[name]
	}
	if *update {
		if err := os.WriteFile("openapi.yaml", []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(string(description), want); diff != "" {
		t.Errorf("openapi.yaml is out of date; run: go test ./internal/web/internal/api -run Schemas -update\n%s", diff)
	}
}

// recordedValues gives the values of each enumeration, by TYPE.MEMBER.
func recordedValues(t *testing.T) map[string][]string {
	record, err := os.ReadFile("../../../../api/values.txt")
	if err != nil {
		t.Fatal(err)
	}
	values := map[string][]string{}
	for line := range strings.Lines(string(record)) {
		member, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		values[member] = append(values[member], value)
	}
	return values
}

// A generator writes the schema of what encoding/json makes of a type.
type generator struct {
	t       *testing.T
	values  map[string][]string
	types   map[string]reflect.Type
	objects map[string]string
}

func (g generator) schema(of reflect.Type) string {
	switch kind := of.Kind(); {
	case of == reflect.TypeFor[time.Time]():
		return "{type: string, format: date-time}"
	case of == reflect.TypeFor[report.Money](), kind == reflect.Float64:
		return "{type: number}"
	case of == reflect.TypeFor[[]byte]():
		return "{type: string, format: byte}"
	case kind == reflect.String:
		return "{type: string}"
	case kind == reflect.Bool:
		return "{type: boolean}"
	case kind >= reflect.Int && kind <= reflect.Int64:
		return "{type: integer, format: int64}"
	case kind >= reflect.Uint && kind <= reflect.Uint64:
		return "{type: integer, minimum: 0}"
	case kind == reflect.Pointer:
		return g.schema(of.Elem())
	case kind == reflect.Slice:
		return "{type: array, items: " + g.schema(of.Elem()) + "}"
	case kind == reflect.Map:
		return "{type: object, additionalProperties: " + g.schema(of.Elem()) + "}"
	case kind != reflect.Struct:
		g.t.Fatalf("cannot write a schema for %s", of)
	}
	name := strings.ToUpper(of.Name()[:1]) + of.Name()[1:]
	if known := g.types[name]; known == nil {
		g.types[name] = of
		g.objects[name] = g.object(name, of)
	} else if known != of {
		g.t.Fatalf("%s and %s would share the schema %s; rename one", known, of, name)
	}
	return `{$ref: "#/components/schemas/` + name + `"}`
}

func (g generator) object(name string, of reflect.Type) string {
	var required []string
	var properties strings.Builder
	for _, f := range reflect.VisibleFields(of) {
		member, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		if f.Anonymous || !f.IsExported() || member == "-" {
			continue
		}
		if options == "" {
			required = append(required, member)
		}
		schema, owner := g.schema(f.Type), of
		if len(f.Index) > 1 {
			owner = of.FieldByIndex(f.Index[:len(f.Index)-1]).Type
		}
		if values := g.values[owner.Name()+"."+member]; values != nil {
			// With an enum, a generated client would refuse the values that later releases add.
			schema = fmt.Sprintf(`%s, description: "One of %s."}`, strings.TrimSuffix(schema, "}"), strings.Join(values, ", "))
		}
		fmt.Fprintf(&properties, "        %s: %s\n", member, schema)
	}
	object := "    " + name + ":\n      type: object\n"
	if required != nil {
		object += "      required: [" + strings.Join(required, ", ") + "]\n"
	}
	return object + "      properties:\n" + properties.String()
}
