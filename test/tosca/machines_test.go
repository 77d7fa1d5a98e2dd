package tosca_test

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func page(t *testing.T, url string) string {
	t.Helper()
	response, err := http.Get(strings.TrimSpace(url))
	must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	return string(body)
}

func TestTheShopServesAPageFromItsDatabase(t *testing.T) {
	d := newDeployment(t, "shop")
	file := csar(t, "../../examples/shop")
	url := d.lipari("up", file, "--yes", "--set", `inputs.title=Ann's "$(shop)" {{ <b>`)
	holds(t, page(t, url), "<h1>Ann&#039;s &quot;$(shop)&quot; {{ &lt;b&gt;</h1>", "Salted capers: €4.50, 12 in stock")
	if plan := d.lipari("plan", file, "--json"); !regexp.MustCompile(`"steps": ?\[\]`).MatchString(plan) {
		t.Errorf("a second plan has steps:\n%s", plan)
	}

	must(t, os.Remove(file))
	var status struct {
		State    string
		Machines []struct{ Address string }
		Outputs  []struct{ Name, Value string }
	}
	must(t, json.Unmarshal([]byte(d.lipari("status", "shop", "--json")), &status))
	if status.State != "ready" || len(status.Machines) != 2 || len(status.Outputs) != 2 ||
		status.Outputs[0].Value != status.Machines[1].Address+":3306" || !strings.HasPrefix(status.Outputs[1].Value, "1:10.") {
		t.Errorf("the status is %+v", status)
	}
	holds(t, d.lipari("run", "shop", "product-db", "restock"), "Salted capers: 22")
	d.lipari("run", "shop", "workflows", "reopen")
	holds(t, page(t, url), "Salted capers: €4.50, 32 in stock")

	password := strings.TrimSpace(d.lipari("secret", "shop", "inputs.db_password"))
	d.lipari("down", "shop", "--yes")
	if log := d.lipari("logs", "shop"); len(password) < 20 || strings.Contains(log, password) {
		t.Error("the password is short, or is in the log")
	}
}

func TestOperationsRunInTheStandardsOrder(t *testing.T) {
	if os.Getenv("LIPARI_TEST_FULL") == "" {
		t.Skip("repeats on real machines what a plan shows; set LIPARI_TEST_FULL=1")
	}
	d, seen := newDeployment(t, "order"), 0
	did := func(what, want string) {
		t.Helper()
		var got string
		lines := regexp.MustCompile(`\| did (.*\n)`).FindAllStringSubmatch(d.lipari("logs", "order"), -1)
		for _, line := range lines[seen:] {
			got += line[1]
		}
		if diff := cmp.Diff(want[1:], got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", what, diff)
		}
		seen = len(lines)
	}
	d.lipari("up", "testdata/order", "--yes")
	did("deploying", `
create on m2
pre_configure_target on m2 for client to server-1
configure on m2: hello
post_configure_target on m2 for client to server-1
start on m2
create on m1
pre_configure_source on m1 for client-1 to server-1
configure on m1: to id-of-m2
post_configure_source on m1 for client-1 to server-1
start on m1
add_target on m1 for client-1 to server-1
add_source on m2 for client-1 to server-1: id-of-m1
`)
	d.lipari("up", "testdata/order", "--yes", "--set", "inputs.greeting=hi")
	did("changing an input", `
configure on m2: hi
target_changed on m1 for client-1 to server-1
`)
	d.lipari("down", "order", "--yes")
	did("removing", `
stop on m1
remove_target on m1 for client-1 to server-1
delete on m1: id-of-m1
stop on m2
delete on m2: id-of-m2
`)
}

func TestAPlaybooksOutputsBecomeAttributes(t *testing.T) {
	if os.Getenv("LIPARI_TEST_FULL") == "" {
		t.Skip("installs Ansible; set LIPARI_TEST_FULL=1")
	}
	d := newDeployment(t, "play")
	d.lipari("up", "--yes", write(t, "play.yaml", `
tosca_definitions_version: tosca_simple_yaml_1_3
node_types:
  Notes:
    derived_from: tosca.nodes.SoftwareComponent
    attributes:
      facts: {type: map, entry_schema: string}
    interfaces:
      Standard:
        operations:
          create:
            implementation: {primary: plays/create.yaml, dependencies: [files/note.j2]}
            inputs:
              readers: {type: list, default: [ann, {get_input: reader}]}
            outputs:
              facts: [SELF, facts]
topology_template:
  inputs:
    reader: {type: string, default: '{{ "bob" }}'}
  node_templates:
    notes: {type: Notes}
  outputs:
    path: {value: {get_attribute: [notes, facts, path]}}
`, "plays/create.yaml", `
- hosts: all
  become: true
  tasks:
    - template: {src: note.j2, dest: /srv/note}
      register: written
    - set_stats:
        data: {facts: {path: "{{ written.dest }}"}}
`, "files/note.j2", "For {{ readers | join(' and ') }}\n"))
	holds(t, d.lipari("ssh", "play", "notes", "--", "cat /srv/note"), `For ann and {{ "bob" }}`)
	holds(t, d.lipari("status", "play"), "outputs.path  /srv/note")
}

func TestAnExportedDesignDeploys(t *testing.T) {
	if os.Getenv("LIPARI_TEST_FULL") == "" {
		t.Skip("deploys a blog; set LIPARI_TEST_FULL=1")
	}
	d, file := newDeployment(t, "blog"), t.TempDir()+"/blog.csar"
	d.lipari("tosca", "export", "../../examples/blog.yaml", "--set", "wordpress.internet_access=false", "-o", file)
	holds(t, page(t, d.lipari("up", file, "--yes")), "<title>My blog</title>")
}
