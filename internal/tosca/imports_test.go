package tosca

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	model "github.com/lipari-deploy/lipari/internal/toscamodel"
)

const (
	simple = "tosca_definitions_version: tosca_simple_yaml_1_3\n"
	two    = "tosca_definitions_version: tosca_2_0\n"
)

func using(nodeType string) string {
	return "topology_template: {node_templates: {app: {type: '" + nodeType + "'}}}\n"
}

func folderOf(t *testing.T, files map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, content := range files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestImportsAreFollowedOnceAndThroughNamespaces(t *testing.T) {
	folder := folderOf(t, map[string]string{
		"main.yaml":      simple + "imports: [{file: types/a.yaml, namespace_prefix: a}, named: types/b.yaml]\n" + using("a:A"),
		"types/a.yaml":   simple + "imports: [../base.yaml]\nnode_types: {A: {derived_from: Base, interfaces: {Standard: {create: run.sh}}}}",
		"types/b.yaml":   simple + "imports: [../base.yaml]",
		"types/run.sh":   "true",
		"base.yaml":      simple + "node_types: {Base: {}}",
		"cycle.yaml":     simple + "imports: [types/c.yaml]",
		"types/c.yaml":   simple + "imports: [../cycle.yaml]",
		"lost.yaml":      simple + "imports: [absent.yaml]\n" + using("FromAbsent"),
		"clash.yaml":     two + "imports: [types/two.yaml]\nnode_types: {A: {}}",
		"hidden.yaml":    two + "imports: [{url: types/two.yaml, namespace: n}]\nnode_types: {B: {derived_from: A}}",
		"profile.yaml":   two + "imports: [profile: 'example:1']\nnode_types: {B: {derived_from: A}}",
		"types/two.yaml": two + "profile: 'example:1'\nnode_types: {A: {}}",
	})
	app := mustLoad(t, filepath.Join(folder, "main.yaml"), Options{}).Node("app")
	if _, err := app.Interfaces.Get("Standard").Operation("create").Implementation.Read(); err != nil || !app.Type.Is("Base") {
		t.Errorf("app is a %s: %v", app.Type.Name, err)
	}
	mustLoad(t, filepath.Join(folder, "profile.yaml"), Options{TypePath: []string{filepath.Join(folder, "types")}})
	for name, want := range map[string]string{
		"cycle.yaml": "c.yaml:2:11: the imports form a cycle: cycle.yaml -> c.yaml -> cycle.yaml",
		"lost.yaml":  `lost.yaml:2:11: cannot find the imported file "absent.yaml"`,
		"clash.yaml": "is also defined at", "hidden.yaml": `no node type "A"`, "profile.yaml": `no profile "example:1"`,
	} {
		_, err := Load(t.Context(), filepath.Join(folder, name), Options{})
		if wantError(t, err, want); len(problemsOf(t, err)) != 1 {
			t.Errorf("one fault gives several errors: %v", err)
		}
	}
}

func TestAnEmptyCallInABorrowedFilterIsNoCrash(t *testing.T) {
	types := folderOf(t, map[string]string{"types.yaml": two + `
capability_types: {Host: {}}
node_types:
  App:
    requirements:
      - host: {capability: Host, node_filter: {$equal: [{$get_property: []}, 1]}}
`})
	text := two + "service_template: {node_templates: {app: {type: App, requirements: [host: {}]}}}"
	template, err := LoadBytes(t.Context(), "t.yaml", []byte(text), Options{TypePath: []string{types}})
	if err != nil {
		t.Fatal(err)
	}
	need := template.Node("app").Requirement("host")
	same(t, "the filter's operator", need.Filter.Conditions[0].Operator, model.Expression)
}

func TestBuiltInProfilesNeedNoFile(t *testing.T) {
	options := Options{Profiles: map[string][]byte{"own.yaml": []byte(simple + "node_types: {own.Bucket: {}}")}}
	for _, imports := range []string{"", "imports: [own.yaml]\n"} {
		if template, err := LoadBytes(t.Context(), "t.yaml", []byte(simple+imports+using("own.Bucket")), options); err != nil || !template.Node("app").Type.Is("own.Bucket") {
			t.Errorf("with %q: %v", imports, err)
		}
	}
}

func TestRemoteImportsAreFetchedOnlyWhenAllowed(t *testing.T) {
	var requests atomic.Int32
	local := filepath.Join(folderOf(t, map[string]string{"base.yaml": simple}), "base.yaml")
	files := http.FileServer(http.Dir(folderOf(t, map[string]string{
		"a.yaml": simple + "imports: [b.yaml]", "b.yaml": simple + "node_types: {B: {}}", "local.yaml": simple + "imports: ['file://" + local + "']",
	})))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		files.ServeHTTP(w, r)
	}))
	defer server.Close()
	load := func(imports string, allowed bool) error {
		_, err := LoadBytes(t.Context(), "t.yaml", []byte(simple+"repositories: {r: '"+server.URL+"'}\nimports: ["+imports+"]\n"+using("B")), Options{RemoteImports: allowed})
		return err
	}
	for _, imports := range []string{server.URL + "/a.yaml", "{file: a.yaml, repository: r}"} {
		before := requests.Load()
		if wantError(t, load(imports, false), "remote imports are off"); requests.Load() != before {
			t.Error("the server was asked")
		}
		if err := load(imports, true); err != nil {
			t.Error(err)
		}
	}
	wantError(t, load(server.URL+"/absent.yaml", true), "t.yaml:3:11: cannot fetch "+server.URL+"/absent.yaml: the server answered 404")
	wantError(t, load(server.URL+"/local.yaml", true), "cannot find the imported file")
}

func TestAWineryRepositoryIsSearchedForTypesAndFiles(t *testing.T) {
	const xml = `<Definitions xmlns="http://docs.oasis-open.org/tosca/ns/2011/12" targetNamespace="urn:t" xmlns:t="urn:t" ` +
		`xmlns:b="http://docs.oasis-open.org/tosca/ns/2011/12/ToscaBaseTypes">`
	folder := folderOf(t, map[string]string{
		"servicetemplates/ns/Site/ServiceTemplate.tosca": simple +
			"topology_template: {inputs: {n: {type: integer}}, node_templates: {app: {type: ns.App, properties: {a: 1, b: '{ get_input: n }', c: ''}}}}",
		"nodetypes/ns/App/NodeType.tosca": simple + "node_types: {ns.App: {attributes: {d: {type: string, default: {get_property: [SELF, e]}}}, artifacts: {create: {file: create.yml}}, " +
			"properties: {a: {type: string}, b: {type: integer}, c: {type: integer, default: 7}}}}",
		"nodetypes/ns/App/files/create/create.yml": "- hosts: all",
		"nodetypes/ns/Unused/NodeType.tosca":       simple + "node_types: [",

		"servicetemplates/urn%3At/Site/ServiceTemplate.tosca": xml + `<ServiceTemplate id="Site"><TopologyTemplate><NodeTemplate id="app" type="t:App"/>` +
			`</TopologyTemplate></ServiceTemplate></Definitions>`,
		"nodetypes/urn%3At/App/NodeType.tosca": xml + `<NodeType name="App"/></Definitions>`,
		"nodetypeimplementations/urn%3At/I/NodeTypeImplementation.tosca": xml + `<NodeTypeImplementation name="I" nodeType="t:App"><DeploymentArtifacts>` +
			`<DeploymentArtifact name="create" artifactType="b:ScriptArtifact" artifactRef="t:A"/></DeploymentArtifacts></NodeTypeImplementation></Definitions>`,
		"artifacttemplates/urn%3At/A/ArtifactTemplate.tosca": xml + `<ArtifactTemplate id="A" type="b:ScriptArtifact"><ArtifactReferences>` +
			`<ArtifactReference reference="artifacttemplates/urn%253At/A/files/a.yml"/></ArtifactReferences></ArtifactTemplate></Definitions>`,
		"artifacttemplates/urn%3At/A/files/a.yml": "- hosts: all",
	})
	for _, namespace := range []string{"ns", "urn%3At"} {
		template := mustLoad(t, filepath.Join(folder, "servicetemplates", namespace, "Site"), Options{})
		if data, err := template.Node("app").Artifact("create").Read(); string(data) != "- hosts: all" || template.Name != "Site" {
			t.Errorf("%s: %s has %q: %v", namespace, template.Name, data, err)
		}
		if p := template.Node("app").Properties; namespace == "ns" {
			same(t, "values", []string{p.Value("a").String(), p.Value("b").Text, p.Value("c").Text}, []string{"1", "get_input", "7"})
			wantError(t, template.Warnings.Err(), `has no property "e"`)
		}
	}
}

func TestADocumentWithOnlyATagIsRefused(t *testing.T) {
	const text = "!!int ~ # tosca_definitions_version App"
	_, err := LoadBytes(t.Context(), "t.yaml", []byte(text), Options{})
	wantError(t, err, `"tosca_definitions_version" is missing`)
	_, err = LoadBytes(t.Context(), "t.yaml", []byte(simple+using("App")), Options{TypePath: []string{folderOf(t, map[string]string{"a.yaml": text})}})
	wantError(t, err, `there is no node type "App"`)
}
