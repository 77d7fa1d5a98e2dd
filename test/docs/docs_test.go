// Package docs checks README.md and every page under docs/: each fenced block, link, command and flag.
//
// A block needs no annotation. Its language, and for YAML its keys, say how it is checked; see check.
// What examples take for granted is in testdata/folder.txtar, and what cannot be run here is listed in
// exceptions_test.go. "go test -v" counts the blocks by how far each was checked.
package docs

import (
	"encoding/json"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lipari-deploy/lipari/internal/cli"
	"github.com/lipari-deploy/lipari/internal/spec"
)

// A verdict says how far a block was checked.
type verdict string

const (
	run          verdict = "run"
	partlyRun    verdict = "run in part, and the other lines parsed"
	runElsewhere verdict = "run by another test"
	accepted     verdict = "accepted by the format's own reader"
	parsed       verdict = "only parsed"
	synopsis     verdict = "a synopsis, compared with the command"
	unchecked    verdict = "not checked"
)

func TestEveryBlock(t *testing.T) {
	var mu sync.Mutex
	counts := map[verdict]int{}
	t.Cleanup(func() {
		for _, v := range slices.Sorted(maps.Keys(counts)) {
			t.Logf("%3d %s", counts[v], v)
		}
	})
	for _, p := range pages(t) {
		for _, b := range p.blocks {
			t.Run(b.String(), func(t *testing.T) {
				t.Parallel()
				v := check(t, b)
				t.Log(v)
				mu.Lock()
				defer mu.Unlock()
				counts[v]++
			})
		}
	}
}

func check(t *testing.T, b block) verdict {
	b.language = languageOf(b)
	e, excepted := exceptionFor(b)
	switch {
	case b.language == "sh" || b.language == "console":
		s := &shell{sandbox: newSandbox(t, b.text), parseOnly: excepted}
		if b.language == "sh" {
			s.script(t, b.text)
		} else {
			s.transcript(t, b.text)
		}
		if e.test != "" {
			return runElsewhere
		}
		return s.verdict()
	case e.test != "":
		return runElsewhere
	case excepted:
		return unchecked
	case b.language == "yaml":
		return checkYAML(t, newSandbox(t, b.text), b.text)
	case b.language == "csv":
		return checkPrices(t, newSandbox(t, b.text).write(t, "prices.csv", b.text))
	case b.language == "spec":
		_, err := spec.Parse(b.text)
		must(t, err)
		return accepted
	case b.language == "json":
		for values := json.NewDecoder(strings.NewReader(b.text)); values.More(); {
			must(t, values.Decode(new(json.RawMessage)))
		}
		return parsed
	case b.language == "go":
		return checkGo(t, b.text)
	case b.language == "synopsis":
		must(t, checkSynopsis(strings.TrimSpace(b.text)))
		return synopsis
	}
	t.Fatalf("nothing checks a block of the language %q. Mark it as sh, console, yaml, json, csv, spec or go, "+
		"or list it in test/docs/exceptions_test.go", b.language)
	return ""
}

var commandLine = regexp.MustCompile(`^(lipari|make|go|sudo|cd|export|[A-Z_]+=\S*) `)

func languageOf(b block) string {
	switch {
	case b.language != "":
		return b.language
	case b.page == "docs/commands.md":
		return "synopsis"
	case strings.HasPrefix(b.text, "$ "):
		return "console"
	case commandLine.MatchString(b.text):
		return "sh"
	}
	return ""
}

// checkGo looks for the code among the examples of the Go API, which go test runs.
func checkGo(t *testing.T, code string) verdict {
	for _, folder := range []string{".", "provider"} {
		files, _ := filepath.Glob(filepath.Join(repository, folder, "*example*_test.go"))
		if slices.ContainsFunc(files, func(file string) bool { return strings.Contains(squeeze(read(t, file)), squeeze(code)) }) {
			return runElsewhere
		}
	}
	var err error
	for _, file := range []string{code, "package p\n" + code, "package p; func _() {\n" + code + "}"} {
		if _, err = parser.ParseFile(token.NewFileSet(), "", file, 0); err == nil {
			break
		}
	}
	must(t, err)
	return parsed
}

func TestEveryExampleDeploys(t *testing.T) {
	flags := map[string][]string{
		"examples/outside-database.yaml": {"--set=db.host=db.example.org", "--set=db.password=not-a-secret"},
		"examples/photos/photos.yaml":    {"--catalog=examples/photos/catalog"},
	}
	examples := []string{"examples/notes", "examples/notes/notes.yaml", "examples/photos.csar", "examples/photos/photos.yaml", "examples/shop"}
	designs, _ := filepath.Glob(filepath.Join(repository, "examples/*.yaml"))
	for _, file := range designs {
		examples = append(examples, "examples/"+filepath.Base(file))
	}
	for _, example := range examples {
		t.Run(example, func(t *testing.T) {
			t.Parallel()
			s := newSandbox(t, "")
			s.dir = repository // up writes only into the home
			s.deploy(t, example, flags[example]...)
		})
	}
}

func TestOnlyHarmlessCommandsAreRunAndOnlyOnTheSimulatedTarget(t *testing.T) {
	for line, want := range map[string]string{
		"up a.yaml --target aws":       "up a.yaml --target aws --yes --target=simulated",
		"status blog":                  "status blog",
		"graph testdata":               "graph testdata --target=simulated",
		"serve":                        "",
		"ssh blog m1":                  "",
		"alerts blog --test":           "",
		"plan a.yaml --remote-imports": "",
		"plan a.yaml --catalog host.invalid:a.git#0": "",
		"backup --state --output=/mnt/safe":          "",
		"down NAME":                                  "",
	} {
		cmd, err := parseCommand(strings.Fields(line))
		must(t, err)
		if got := strings.Join(rehearsal(cmd, strings.Fields(line), "."), " "); got != want {
			t.Errorf("%q would run as %q, want %q", line, got, want)
		}
	}
}

func TestMistakesInAMentionAreFound(t *testing.T) {
	for line, right := range map[string]bool{
		"up": true, "serve --url": true, "export blog -o access": true, "ssh shop app -- a -b": true,
		"upp": false, "catalog lst": false, "up --yess": false, "down a b": false, "status -x": false,
	} {
		if err := checkMention(cli.Command(), strings.Fields(line)); (err == nil) != right {
			t.Errorf("lipari %s: %v", line, err)
		}
	}
}
