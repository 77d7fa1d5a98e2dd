// Package schemas keeps the published JSON Schemas in step with the readers.
package schemas

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v4"
)

var formats = []struct {
	schema, reader, mistake string
	samples                 []string
}{
	{"design", "internal/design", "services: {site: {replica: 2}}", []string{"examples/*.yaml", "examples/*/lipari.yaml"}},
	{"component", "internal/knowledgebase", "states: [{name: up, enter: [{package: [a]}]}]", []string{"internal/knowledgebase/catalog/*/component.yaml", "internal/scaffold/files/component.yaml"}},
}

func files(t *testing.T, patterns ...string) map[string][]byte {
	t.Helper()
	found := map[string][]byte{}
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(filepath.Join("../..", pattern))
		for _, path := range paths {
			var err error
			if found[path], err = os.ReadFile(path); err != nil {
				t.Fatal(err)
			}
		}
	}
	if len(found) == 0 {
		t.Fatalf("nothing matches %q", patterns)
	}
	return found
}

func validate(schema *jsonschema.Schema, text []byte) error {
	var document any
	if err := yaml.Unmarshal(text, &document); err != nil {
		return err
	}
	encoded, err := json.Marshal(document)
	if err == nil {
		document, err = jsonschema.UnmarshalJSON(bytes.NewReader(encoded))
	}
	if err != nil {
		return err
	}
	return schema.Validate(document)
}

func TestSchemasTakeWhatShipsAndRefuseAMistake(t *testing.T) {
	for _, format := range formats {
		schema, err := jsonschema.NewCompiler().Compile("../../docs/schemas/" + format.schema + ".json")
		if err != nil {
			t.Fatal(err)
		}
		for path, text := range files(t, format.samples...) {
			if err := validate(schema, text); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
		if validate(schema, []byte(format.mistake)) == nil {
			t.Errorf("the schema takes %s", format.mistake)
		}
	}
}

func TestSchemasNameEveryKeyThatIsRead(t *testing.T) {
	lists := regexp.MustCompile(`(?s)\.Fields\(("|slices\.Concat\()[^)]*\)|Keys += \[\]string\{[^}]*\}|= variants\{.*?\}\n\n`)
	word := regexp.MustCompile(`"[a-z_]+"`)
	for _, format := range formats {
		for _, schema := range files(t, "docs/schemas/"+format.schema+".json") {
			for path, source := range files(t, format.reader+"/*.go") {
				for _, key := range word.FindAll(bytes.Join(lists.FindAll(source, -1), nil), -1) {
					if !strings.HasSuffix(path, "_test.go") && !strings.Contains(string(schema), string(key)+":") {
						t.Errorf("%s reads the key %s, which docs/schemas/%s.json lacks", path, key, format.schema)
					}
				}
			}
		}
	}
}
