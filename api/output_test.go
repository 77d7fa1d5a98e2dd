package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/lipari-deploy/lipari/internal/cli"
	"github.com/lipari-deploy/lipari/internal/policy"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/web/wire"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"lipari": func() { os.Exit(cli.Main(os.Args[1:])) }})
}

// An output is a command line, and a value of the type that it prints with --json. With no value, its
// members are taken from what it does print.
type output struct {
	line string
	kind any
}

// outputs are run in this order, in one home, and what they print must be of their type.
var outputs = []output{
	{"version", nil},
	{"doctor --target simulated", []report.Diagnosis{}},
	{"cache list", []report.Layer{}},
	{"cache prune", []report.Layer{}},
	{"catalog list", []report.Component{}},
	{"catalog show galera", report.Component{}},
	{"catalog new greeter", nil},
	{"catalog check greeter", nil},
	{"token create ci", nil},
	{"token list", []report.Token{}},
	{"token revoke ci", report.Token{}},
	{"chat add-user ops@example.org", cli.ChatAccount{}},
	{"chat list-users", []cli.ChatAccount{}},
	{"chat remove-user ops@example.org", nil},
	{"policy check bank/final.yaml --scenario bank/scenario.yaml", policy.Report{}},
	{"policy fix bank/first.yaml --scenario bank/scenario.yaml", policy.Repair{}},
	{"policy export bank/final.yaml --format app", nil},
	{"new new.yaml --defaults --target simulated", report.Plan{}},
	{"plan blog.yaml", report.Plan{}},
	{"plan missing.yaml", wire.ErrorReply{}},
	{"export blog.yaml --format aeolus -o out", nil},
	{"aeolus solve --universe out/universe.json --configuration out/machines.json --spec out/specification.spec", nil},
	{"aeolus plan --universe out/universe.json --configuration out/configuration.json", nil},
	{"tosca export blog.yaml", nil},
	{"tosca check blog.csar", nil},
	{"up blog.yaml --yes", report.Event{}},
	{"up blog.yaml --yes --set wordpress.title=Other", report.Event{}},
	{"rollback blog --list", []report.Revision{}},
	{"rollback blog --yes", report.Event{}},
	{"status", []report.Status{}},
	{"status blog", report.Status{}},
	{"logs blog", report.Event{}},
	{"alerts", []report.Alert{}},
	{"history", []report.Deed{}},
	{"secret blog wordpress.admin_password", wire.Secret{}},
	{"run blog", []report.Operation{}},
	{"run blog varnish purge", report.Event{}},
	{"upgrade blog --plan", report.Plan{}},
	{"upgrade blog --yes", report.Event{}},
	{"backup blog -o blog.age", report.Event{}},
	{"backup --verify blog.age", report.Backup{}},
	{"backup --list", []report.Backup{}},
	{"restore blog blog.age --allow-data-loss --yes", report.Event{}},
	{"import blog wordpress database=dump.sql --allow-data-loss --yes", report.Event{}},
	{"down blog --yes", report.Event{}},
}

// unrunOutputs need real machines, a server or a second home, and are run by the tests of those.
var unrunOutputs = []output{
	{"alerts --test", []report.Delivery{}},
	{"catalog test", report.Event{}},
	{"copy-home", report.Copy{}},
	{"logs NAME SERVICE", report.LogLine{}},
	{"new --yes", report.Event{}},
	{"restore --state", report.RestoredState{}},
}

func TestNoMemberOfWhatCommandsPrintIsTakenAway(t *testing.T) {
	record := outputRecord{description: readDescription(t)}
	folder, covered := workingFolder(t), map[string]bool{}
	for i, o := range slices.Concat(outputs, unrunOutputs) {
		cmd, _, err := cli.Command().Find(strings.Fields(o.line))
		if err != nil {
			t.Fatal(err)
		}
		covered[cmd.CommandPath()] = true
		at := cmd.CommandPath() + " $"
		if o.kind != nil {
			record.addType(at, reflect.TypeOf(o.kind))
		}
		if i >= len(outputs) {
			continue
		}
		for _, document := range o.run(t, folder) {
			record.addValue(at, document)
		}
	}
	for _, line := range commands(cli.Command(), "lipari") {
		if command, found := strings.CutSuffix(line, " --json"); found && !covered[command] {
			t.Errorf("%q takes --json; add it to the outputs", command)
		}
	}
	keep(t, "output.txt", record.lines)
}

func workingFolder(t *testing.T) string {
	folder := t.TempDir()
	err := errors.Join(
		os.CopyFS(filepath.Join(folder, "bank"), os.DirFS("../examples/bank")),
		os.CopyFS(folder, os.DirFS("testdata")))
	if err != nil {
		t.Fatal(err)
	}
	return folder
}

// run checks what the command prints against its type, or returns that if it has none.
func (o output) run(t *testing.T, folder string) (documents []any) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "lipari", append(strings.Fields(o.line), "--json")...)
	var complaint strings.Builder
	command.Dir, command.Stderr = folder, &complaint
	command.Env = []string{
		"PATH=" + os.Getenv("PATH"), "LIPARI_HOME=" + filepath.Join(folder, "home"), "LIPARI_CACHE=" + filepath.Join(folder, "cache"),
		"LIPARI_SIMULATED_PACE=0", "GORACE=atexit_sleep_ms=0",
	}
	printed, err := command.Output()
	if _, fails := o.kind.(wire.ErrorReply); (err != nil) != fails || len(printed) == 0 {
		t.Fatalf("lipari %s ended with %v:\n%s%s", o.line, err, printed, &complaint)
	}
	decoder := json.NewDecoder(bytes.NewReader(printed))
	for decoder.DisallowUnknownFields(); decoder.More(); {
		if o.kind == nil {
			documents = append(documents, nil)
			err = decoder.Decode(&documents[len(documents)-1])
		} else {
			err = decoder.Decode(reflect.New(reflect.TypeOf(o.kind)).Interface())
		}
		if err != nil {
			t.Fatalf("lipari %s prints no %T: %v", o.line, o.kind, err)
		}
	}
	return documents
}

// An outputRecord has a line for each path into a document, with the type of what is there.
type outputRecord struct {
	description description
	lines       []string
}

func (r *outputRecord) add(at, kind string) { r.lines = append(r.lines, at+" "+kind) }

// addType stops at an object of the HTTP API, whose members are in json.txt.
func (r *outputRecord) addType(at string, of reflect.Type) {
	_, described := r.description.Components.Schemas[of.Name()]
	switch kind := of.Kind(); {
	case kind == reflect.Pointer:
		r.addType(at, of.Elem())
	case kind == reflect.String || of == reflect.TypeFor[time.Time]():
		r.add(at, "string")
	case kind == reflect.Bool:
		r.add(at, "boolean")
	case kind == reflect.Slice:
		r.addType(at+"[]", of.Elem())
	case kind == reflect.Map:
		r.addType(at+".*", of.Elem())
	case kind != reflect.Struct:
		r.add(at, "number")
	case described && slices.Contains([]string{"report", "wire", "diag"}, path.Base(of.PkgPath())):
		r.add(at, of.Name())
	default:
		for _, f := range reflect.VisibleFields(of) {
			if member, _, _ := strings.Cut(f.Tag.Get("json"), ","); member != "" && member != "-" {
				r.addType(at+"."+member, f.Type)
			}
		}
	}
}

func (r *outputRecord) addValue(at string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for member, inner := range value {
			if strings.HasSuffix(at, ".provide_resources") { // its keys come from the catalog
				member = "*"
			}
			r.addValue(at+"."+member, inner)
		}
	case []any:
		r.add(at, "array")
		for _, item := range value {
			r.addValue(at+"[]", item)
		}
	case nil:
	default:
		r.addType(at, reflect.TypeOf(value))
	}
}
