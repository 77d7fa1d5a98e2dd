package api

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/design"
)

func TestNoValueOfAnEnumerationIsTakenAway(t *testing.T) {
	s := source{t}
	keep(t, "values.txt", labelled(map[string][]string{
		"Actor.front_end": slices.Concat(
			s.matches(`(?:FrontEnd:|options\.FrontEnd,) "(\w+)"`, "assistant", "chat", "cli"),
			s.matches(`(?s)func \w+Client\(\w* ?\*http\.Request\) string \{.*?return "(\w+)"\s*\}\n(?:\n|$)`, "web")),
		"Alert.kind":    s.constants("report", "Unhealthy"),
		"Backup.reason": s.constants("offsite", "Scheduled"),
		"Change.do":     s.constants("report", "Added"),
		"Change.kind":   s.matches(`(?:Change\{Do: [\w.]+, Kind:|note\(report\.\w+,) "(\w+)"`, "assistant"),
		"Chore.do":      slices.Concat(s.constants("assistant", "DoRepair"), s.constants("web/wire", "DoDown")),

		"DNSRecord.keeper": s.constants("design", "DNSManual"),
		"Deed.kind":        s.constants("report", "StartedRun"),
		"Delivery.channel": s.matches(`channels\["(\w+)"\]`, "notify"),
		"Diagnosis.target": design.TargetKinds(),
		"ErrorReply.kind":  s.matches(`ErrorReply\{"(\w+)"`, "web/wire"),
		"Event.kind":       s.constants("report", "RunStarted"),
		"Machine.state":    s.constants("observe", "Lost"),
		"Plan.status":      s.constants("report", "Optimal"),
		"Question.kind":    s.constants("design", "AskOne"),
		"Reading.level":    s.constants("report", "Fine"),
		"Run.errand":       s.constants("report", "BackingUp"),
		"Run.state":        s.constants("report", "RunDone"),
		"Status.state":     s.constants("report", "Ready"),
		"Step.do": slices.Concat(
			s.constants("planner", "Boot"),
			s.constants("schedule", "Drain", "Attach", "Associate", "Patch"),
			s.matches(`(?:Step\{Do:|stepOn\([^,]+,) "([\w-]+)"`, "assistant")),
		"Token.role":    s.constants("report", "Viewer"),
		"Value.origin":  s.constants("filler", "FromDesign"),
		"Variable.type": s.constants("knowledgebase", "Secret"),

		"lipari aeolus solve $.status":               s.constants("zephyrus", "Optimal"),
		"lipari policy check $.results[].trace[].op": s.matches(`(?:Op:|\.Op, .* =) "(\w+)"`, "policy"),
		"lipari policy check $.semantics":            s.constants("policy", "Formal"),
		"lipari policy check $.verdict":              s.constants("policy", "Holds"),
	}))
}

func TestNoErrorCodeOrExitStatusIsTakenAway(t *testing.T) {
	s := source{t}
	// A code is recorded with the name of its exit status, and with that of its status in HTTP.
	keep(t, "errors.txt", labelled(map[string][]string{
		"exit": s.matches(`\t[Ee]xit(\w+) += (\d+)\n`, "report", "cli"),
		"code": s.matches(`(?:Code:|\.Code, .* =) "([\w-]+)", (?:Exit: )?(?:report\.E|e)xit(\w+)`,
			"assistant", "cli", "web/wire"),
		"http": s.matches(`\t"([\w-]+)": +http\.Status(\w+),`, "web/internal/api"),
	}))
}

func labelled(lists map[string][]string) (lines []string) {
	for label, values := range lists {
		for _, value := range values {
			lines = append(lines, label+" "+value)
		}
	}
	return lines
}

// A source reads the packages under internal, since a running program cannot list its constants.
type source struct{ *testing.T }

func (s source) files(pkg string) (texts []string) {
	s.Helper()
	paths, _ := filepath.Glob(filepath.Join("../internal", pkg, "*.go"))
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		text, err := os.ReadFile(path)
		if err != nil {
			s.Fatal(err)
		}
		texts = append(texts, string(text))
	}
	return texts
}

// constants gives the strings of each block of constants that declares one of the names.
func (s source) constants(pkg string, names ...string) (values []string) {
	s.Helper()
	blocks := map[string][]string{}
	for _, text := range s.files(pkg) {
		file, err := parser.ParseFile(token.NewFileSet(), pkg, text, parser.SkipObjectResolution)
		if err != nil {
			s.Fatal(err)
		}
		for _, declaration := range file.Decls {
			if block, ok := declaration.(*ast.GenDecl); ok && block.Tok == token.CONST {
				declared, literals := contents(block)
				for _, name := range declared {
					blocks[name] = literals
				}
			}
		}
	}
	for _, name := range names {
		if len(blocks[name]) == 0 {
			s.Errorf("internal/%s has no constant %s; say here where its values have gone", pkg, name)
		}
		values = append(values, blocks[name]...)
	}
	return values
}

func contents(block *ast.GenDecl) (names, literals []string) {
	for node := range ast.Preorder(block) {
		switch node := node.(type) {
		case *ast.ValueSpec:
			names = append(names, node.Names[0].Name)
		case *ast.BasicLit:
			literals = append(literals, strings.Trim(node.Value, `"`))
		}
	}
	return names, literals
}

// matches is for values that are spelled where they are used. It gives the groups of each match.
func (s source) matches(pattern string, pkgs ...string) (values []string) {
	s.Helper()
	compiled := regexp.MustCompile(pattern)
	for _, pkg := range pkgs {
		before := len(values)
		for _, text := range s.files(pkg) {
			for _, match := range compiled.FindAllStringSubmatch(text, -1) {
				values = append(values, strings.Join(match[1:], " "))
			}
		}
		if len(values) == before {
			s.Errorf("nothing in internal/%s matches %s; say here where its values have gone", pkg, pattern)
		}
	}
	return values
}
