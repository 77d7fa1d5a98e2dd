package tosca

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/lipari-deploy/lipari/internal/diag"
	model "github.com/lipari-deploy/lipari/internal/toscamodel"
)

func problemsOf(t testing.TB, err error) diag.List {
	t.Helper()
	list, ok := errors.AsType[diag.List](err)
	if err != nil && !ok {
		t.Fatalf("not a list of problems: %v", err)
	}
	return list
}

func mustLoad(t *testing.T, path string, options Options) *model.Template {
	t.Helper()
	template, err := Load(t.Context(), path, options)
	if err != nil {
		t.Fatal(err)
	}
	return template
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %.500v, want %q", err, want)
	}
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// A line of these files that must be refused ends in "#!" and a part of the message.
func TestEveryErrorIsFoundAtItsLineAndNoOther(t *testing.T) {
	names, _ := filepath.Glob("testdata/invalid/*")
	if len(names) == 0 {
		t.Fatal("no files")
	}
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		_, err = Load(t.Context(), name, Options{})
		problems := problemsOf(t, err)
		for i, line := range strings.Split(string(data), "\n") {
			_, want, marked := strings.Cut(strings.TrimSuffix(line, " -->"), "#! ")
			found := slices.IndexFunc(problems, func(p diag.Problem) bool { return p.At.Line == i+1 && strings.Contains(p.String(), want) })
			if marked && found < 0 {
				t.Errorf("%s:%d: no error with %q", name, i+1, want)
			} else if marked {
				problems = slices.Delete(problems, found, found+1)
			}
		}
		for _, p := range problems {
			t.Errorf("unexpected: %s", p)
		}
	}
}

func evaluated(t *testing.T, e *model.Evaluator, list model.Properties, scope model.Scope) map[string]string {
	t.Helper()
	values := map[string]string{}
	for _, p := range list {
		v, err := e.Property(p, scope)
		if err != nil {
			t.Fatal(err)
		} else if v.Given() {
			values[p.Name] = v.String()
		}
	}
	return values
}

func TestInheritanceAndAssignmentsAreFlattened(t *testing.T) {
	template := mustLoad(t, "testdata/valid/shop.yaml", Options{})
	shop := template.Node("shop")
	if !shop.Type.Is("tosca.nodes.WebApplication") || shop.Host().Host().Name != "small" || len(template.Warnings) > 0 {
		t.Errorf("shop is a %s on %s, with the warnings %v", shop.Type.Name, shop.Host().Name, template.Warnings)
	}
	e := &model.Evaluator{
		Template: template,
		Input:    func(p *model.Property) (model.Value, bool) { return model.Text("open sesame"), p.Name == "password" },
		Attribute: func(r model.Reference) (model.Value, bool) {
			return model.Text(r.Node.Name + "." + r.Attribute.Name), true
		},
	}
	create := shop.Interfaces.Get("Standard").Operation("create")
	same(t, "inputs", evaluated(t, e, create.Inputs, model.Scope{Node: shop}), map[string]string{"title": "Books", "dsn": "small.private_address:3306", "user": "root"})
	same(t, "properties", evaluated(t, e, shop.Properties, model.Scope{Node: shop}),
		map[string]string{"title": "Books", "admin": `{"user":"root","token":"open sesame","token_type":"password"}`})
	same(t, "the copy", evaluated(t, e, template.Node("small").Capability("host").Properties, model.Scope{}), map[string]string{"num_cpus": "1", "mem_size": "1 GiB"})
	if script, err := create.Implementation.Read(); err != nil || !strings.Contains(string(script), "installed") || create.Timeout != 90*time.Second {
		t.Errorf("create has the script %q and the timeout %s: %v", script, create.Timeout, err)
	}
	same(t, "the output", create.Outputs[0].Path, []string{"url"})

	link := shop.Requirement("database")
	configure := link.Relationship.Interfaces.Get("Configure").Operation("pre_configure_source")
	same(t, "the link", []string{link.Capability.Name, link.Relationship.Name, configure.Implementation.Type.Name},
		[]string{"database_endpoint", "link", "tosca.artifacts.Implementation.Bash"})
	same(t, "its inputs", evaluated(t, e, configure.Inputs, model.Scope{Relationship: link.Relationship}), map[string]string{"name": "shop"})
	if host := template.Node("agent").Requirement("host"); !host.Implied || host.Target != nil || host.NodeType.Name != "tosca.nodes.Compute" {
		t.Errorf("the agent's host is %+v", host)
	}
	if p := template.Policies[0]; p.Nodes[0] != shop || len(p.Groups[0].Members) != 2 {
		t.Errorf("the policy is %+v", p)
	}
}

func TestWhatIsNotKnownYetStaysACall(t *testing.T) {
	template := mustLoad(t, "testdata/valid/shop.yaml", Options{})
	shop := template.Node("shop")
	got := evaluated(t, &model.Evaluator{Template: template}, shop.Interfaces.Get("Standard").Operation("create").Inputs, model.Scope{Node: shop})
	same(t, "dsn", got["dsn"], `{"$concat":[{"$get_attribute":["HOST","private_address"]},":",3306]}`)
}

func TestWorkflowsAreLinkedAndTheirConditionsEvaluate(t *testing.T) {
	template := mustLoad(t, "testdata/valid/shop.yaml", Options{})
	w := template.Workflows[0]
	if next := w.Steps[0].OnSuccess[0]; next != w.Steps[1] || next.Activities[0].Interface != "Standard" || next.Activities[0].Name != "start" {
		t.Errorf("after stop comes %+v", next)
	}
	for state, want := range map[string]bool{"started": true, "stopped": false} {
		e := &model.Evaluator{Template: template, Attribute: func(model.Reference) (model.Value, bool) { return model.Text(state), true }}
		if v, err := e.Evaluate(w.Preconditions[0].Condition, model.Scope{Node: w.Preconditions[0].Node}); err != nil || v.True() != want {
			t.Errorf("when %s, the precondition gives %s: %v", state, v, err)
		}
	}
}

func TestFiltersChooseByUnitsAndVersions(t *testing.T) {
	for _, c := range []struct{ file, source, want string }{{"shop.yaml", "dbms", "big"}, {"two.yaml", "spare", "server"}} {
		template := mustLoad(t, "testdata/valid/"+c.file, Options{})
		var chosen []string
		for _, n := range template.Nodes {
			if _, ok := (&model.Evaluator{Template: template}).Meets(n, template.Node(c.source).Requirement("host")); ok {
				chosen = append(chosen, n.Name)
			}
		}
		same(t, c.file, chosen, []string{c.want})
	}
}

func TestAnswersAreCheckedAndNeverQuoted(t *testing.T) {
	template := mustLoad(t, "testdata/valid/shop.yaml", Options{})
	if v, err := template.Input("memory").Parse("2gb"); err != nil || v.Number != 2e9 {
		t.Errorf("got %v bytes: %v", v.Number, err)
	}
	if v, err := template.Input("tags").Parse("[1, '2']"); err != nil || v.String() != "[1,2]" {
		t.Errorf("got %s: %v", v, err)
	}
	for _, c := range []struct{ input, answer, want string }{
		{"memory", "9 GB", "must be from 512 MB to 8 GB"}, {"memory", "canary", "a number with a unit"},
		{"password", "canary", "a length of at least 8"}, {"tags", "[canary]", "must be an integer"}, {"tags", "[canary", "YAML or JSON"},
	} {
		_, err := template.Input(c.input).Parse(c.answer)
		if wantError(t, err, c.want); err != nil && strings.Contains(err.Error(), "canary") {
			t.Errorf("the answer is quoted in %q", err)
		}
	}
}

func TestTheFunctionsOfTwoEvaluate(t *testing.T) {
	template := mustLoad(t, "testdata/valid/two.yaml", Options{})
	results := evaluated(t, &model.Evaluator{Template: template}, template.Outputs, model.Scope{})
	for _, output := range template.Outputs {
		same(t, output.At.String(), results[output.Name], output.Name)
	}
}

func TestXMLGivesTheSameModel(t *testing.T) {
	template := mustLoad(t, "testdata/valid/winery.xml", Options{})
	app := template.Node("app")
	if !app.Host().Type.Is("tosca.nodes.Compute") || app.Type.Namespace != "urn:example" || app.Count.Number != 2 || app.At.Line != 42 {
		t.Errorf("app is %+v", app)
	}
	e := &model.Evaluator{
		Template: template,
		Input:    func(p *model.Property) (model.Value, bool) { return model.Text("the " + p.Name), true },
		Attribute: func(r model.Reference) (model.Value, bool) {
			return model.Text(r.Node.Name + "." + r.Attribute.Name), true
		},
	}
	create := app.Interfaces.Get("Standard").Operation("create")
	same(t, "properties", evaluated(t, e, app.Properties, model.Scope{Node: app}), map[string]string{"Port": "8080", "Password": "the Secret"})
	same(t, "inputs", evaluated(t, e, create.Inputs, model.Scope{Node: app}), map[string]string{"Port": "8080", "private_address": "server.private_address"})
	same(t, "outputs", evaluated(t, e, template.Outputs, model.Scope{}), map[string]string{"Address": "app.Url"})
	if _, err := create.Implementation.Read(); err != nil || !create.Implementation.Type.Is("tosca.artifacts.Implementation.Bash") {
		t.Errorf("create is implemented by %+v: %v", create.Implementation, err)
	}
	same(t, "what is left out", template.Unmodelled[0].What, `the plan "build"`)
}

func TestFilesAreReadAsPeopleSaveThem(t *testing.T) {
	for _, name := range []string{"shop.yaml", "winery.xml"} {
		data, err := os.ReadFile("testdata/valid/" + name)
		if err != nil {
			t.Fatal(err)
		}
		wide := []byte{0xff, 0xfe}
		for _, letter := range data {
			wide = append(wide, letter, 0)
		}
		for form, saved := range map[string][]byte{"UTF-16": wide, "Windows": []byte("\ufeff" + strings.ReplaceAll(string(data), "\n", "\r\n"))} {
			if template, err := LoadBytes(t.Context(), name, saved, Options{}); err != nil || len(template.Nodes) < 2 || !Detect(saved) {
				t.Errorf("%s as %s: %v", name, form, err)
			}
		}
	}
	if Detect([]byte("# not tosca_definitions_version: x\nname: blog\n")) {
		t.Error("a design is taken for TOSCA")
	}
}
