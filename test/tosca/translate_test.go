package tosca_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lipari-deploy/lipari/internal/assistant"
)

const header = "tosca_definitions_version: tosca_simple_yaml_1_3\n"

func orderWith(t *testing.T, old, replacement string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/order/service.yaml")
	must(t, err)
	holds(t, string(text), old)
	return write(t, "service.yaml", strings.Replace(string(text), old, replacement, 1), "log.sh", "true")
}

func TestThePlanAllowsOnlyTheStandardsOrder(t *testing.T) {
	r := rehearse(t)
	file := orderWith(t, "          remove_target:", "          remove_source: *logged\n          remove_target:")
	r.runsInOrder(r.plan(file), `server-1.create server-1.pre_configure_target server-1.configure server-1.post_configure_target server-1.start
		client-1.create client-1.pre_configure_source client-1.configure client-1.post_configure_source client-1.start client-1.add_target server-1.add_source`)
	if steps := r.plan(csar(t, filepath.Dir(file))).Report.Steps; len(steps) > 0 {
		t.Errorf("the same template in an archive has the steps %v", steps)
	}
	r.runsInOrder(r.plan(file, "inputs.servers", "2"), "server-2.create server-2.start client-1.add_target server-2.add_source")
	r.runsInOrder(r.plan(file, "inputs.servers", "1"), "client-1.remove_target server-2.stop server-2.delete")
	removal, err := r.PlanRemoval(t.Context(), "order")
	must(t, err)
	r.runsInOrder(removal, "server-1.remove_source client-1.stop client-1.remove_target client-1.delete server-1.stop server-1.delete")
}

func TestANodeWhoseCreateFailedIsStillDeleted(t *testing.T) {
	t.Setenv("LIPARI_SIMULATED_FAIL", "make mysql-1 created")
	r, folder := rehearse(t), t.TempDir()
	must(t, os.CopyFS(folder, os.DirFS("../../examples/shop")))
	types, err := os.ReadFile(folder + "/types.yaml")
	must(t, err)
	must(t, os.WriteFile(folder+"/types.yaml", []byte(strings.Replace(string(types), "stop: scripts/mysql", "delete: scripts/mysql", 1)), 0o600))
	run, err := r.Start(t.Context(), r.plan(folder), assistant.RunOptions{})
	must(t, err)
	if run.Wait() == nil {
		t.Fatal("the run did not fail")
	}
	removal, err := r.PlanRemoval(t.Context(), "shop")
	must(t, err)
	r.runsInOrder(removal, "mysql-1.delete")
}

const sized = header + `
topology_template:
  inputs:
    CPUs: {type: integer, constraints: [{valid_values: [1, 2, 4]}]}
    memory: {type: scalar-unit.size, default: 1 GB, constraints: [{less_than: 10 GB}]}
  node_templates:
    first:
      type: tosca.nodes.Compute
      capabilities:
        host: {properties: {num_cpus: {get_input: CPUs}, mem_size: {get_input: memory}}}
    second: {type: tosca.nodes.Compute}
`

func TestInputsAreAskedForAndSizeMachines(t *testing.T) {
	r, file := rehearse(t), write(t, "sized.yaml", sized)
	if missing := r.plan(file).Missing; len(missing) != 1 || missing[0].ID != "inputs.cpus" || len(missing[0].Choices) != 3 {
		t.Errorf("the questions are %+v", missing)
	}
	p := r.plan(file, "inputs.cpus", "1", "inputs.memory", "8 GB")
	if diff := cmp.Diff([]string{"xlarge first-1", "small second-1"}, instancesByMachine(p)); diff != "" {
		t.Error(diff)
	}
	if _, err := r.tryPlan(file, "inputs.cpus", "1", "inputs.memory", "12 GB"); err == nil || !strings.Contains(err.Error(), "inputs.memory") {
		t.Errorf("a value past its constraint gave %v", err)
	}
	r.run(p)
	if again := r.plan(file); len(again.Missing)+len(again.Report.Steps) > 0 {
		t.Errorf("the answers are not remembered: %v, %v", again.Missing, again.Report.Steps)
	}
	stored, err := r.Design(t.Context(), "sized")
	must(t, err)
	stored.Answers["inputs.cpus"] = "4"
	if _, err := r.Plan(t.Context(), stored); err == nil || !strings.Contains(err.Error(), "inputs.cpus is fixed") {
		t.Errorf("a new size without the template gave %v", err)
	}
}

func TestAnUploadAsksForInputsAndRunsWithoutItsFile(t *testing.T) {
	r := rehearse(t)
	folder := filepath.Dir(orderWith(t, "servers: {type: integer, default: 1}", "servers: {type: integer}"))
	data, err := os.ReadFile(csar(t, folder))
	must(t, err)
	d, err := r.ParseDesign("order.csar", data)
	must(t, err)
	draft, err := r.NewDraft(t.Context(), assistant.DraftOptions{From: simulate(d), Finished: true})
	must(t, err)
	draft, err = r.Answer(t.Context(), draft.ID, "inputs.servers", "2")
	must(t, err)
	p, err := r.Plan(t.Context(), draft.Request())
	must(t, err)
	if r.run(p); len(p.Report.Machines) != 3 {
		t.Errorf("the machines are %v", instancesByMachine(p))
	}

	draft, err = r.Change(t.Context(), "order")
	must(t, err)
	for draft.Question != nil {
		draft, err = r.Answer(t.Context(), draft.ID, draft.Question.ID, draft.Question.Default)
		must(t, err)
	}
	draft, faults, err := r.SetValues(t.Context(), draft.ID, map[string]string{"inputs.greeting": "hi"})
	must(t, err)
	p, err = r.Plan(t.Context(), draft.Request())
	if must(t, err); len(faults) > 0 || len(p.Report.Machines) != 3 {
		t.Fatalf("the faults are %v, and the machines %v", faults, instancesByMachine(p))
	}
	r.runsInOrder(p, "server-1.configure")

	downloaded, err := r.ParseDesign("order.yaml", draft.Design.Marshal())
	must(t, err)
	p, err = r.Plan(t.Context(), assistant.Request{Design: downloaded})
	if must(t, err); len(p.Report.Steps) > 0 {
		t.Errorf("the design alone has the steps %v", p.Report.Steps)
	}
}

func TestOpenRequirementsAreCompleted(t *testing.T) {
	p := rehearse(t).plan(write(t, "open.yaml", header+`
node_types:
  App:
    derived_from: tosca.nodes.SoftwareComponent
    requirements:
      - database: {capability: lipari.capabilities.Mysql, node: lipari.nodes.Mariadb, relationship: lipari.relationships.ToMysql}
    interfaces:
      Standard:
        operations:
          create:
            implementation: run.sh
            inputs:
              password: {type: string, default: {get_attribute: [SELF, database, password]}}
topology_template:
  node_templates:
    little: {type: tosca.nodes.Compute, capabilities: {host: {properties: {num_cpus: 1}}}}
    big: {type: tosca.nodes.Compute, capabilities: {host: {properties: {num_cpus: 2}}}}
    app:
      type: App
      requirements:
        - host: {node_filter: {capabilities: [{host: {properties: [{num_cpus: {greater_or_equal: 2}}]}}]}}
        - database: {relationship: {type: lipari.relationships.ToMysql, properties: {name: app, user: app}}}
    hungry:
      type: tosca.nodes.SoftwareComponent
      requirements:
        - host: {node_filter: {capabilities: [{host: {properties: [{mem_size: {greater_or_equal: 8 GB}}]}}]}}
`, "run.sh", "true"))
	machines := instancesByMachine(p)
	on := func(words ...string) bool {
		return slices.ContainsFunc(machines, func(m string) bool {
			return !slices.ContainsFunc(words, func(w string) bool { return !strings.Contains(m, w) })
		})
	}
	if !on("big-1", "app-1") || !on("xlarge", "hungry-1") || !on("mariadb-1") || on("big-1", "little-1") || len(p.Missing) > 0 {
		t.Errorf("the machines are %q, and the questions %v", machines, p.Missing)
	}
}

func TestWhatCannotBeDeployedIsNamed(t *testing.T) {
	r := rehearse(t)
	p := r.plan(write(t, "odd.yaml", header+`
topology_template:
  node_templates:
    vm:
      type: tosca.nodes.Compute
      capabilities:
        os: {properties: {type: linux, distribution: ubuntu}}
      requirements: [{local_storage: {node: disk, relationship: {type: tosca.relationships.AttachesTo, properties: {location: /mnt}}}}]
    disk: {type: tosca.nodes.Storage.BlockStorage, properties: {name: disk, size: 1 GB}}
    site: {type: tosca.nodes.WebApplication}
    app:
      type: tosca.nodes.SoftwareComponent
      interfaces:
        Standard: {operations: {create: gone.sh, start: start.war}}
  groups:
    all: {type: tosca.groups.Root, members: [app]}
  policies:
    - grow: {type: tosca.policies.Scaling}
  workflows:
    careful:
      steps:
        try: {target: app, activities: [{call_operation: Standard.start}], on_failure: [mend]}
        mend: {target: app, activities: [{call_operation: Standard.create}]}
`, "start.war", "PK"))
	holds(t, strings.Join(p.Report.Warnings, "\n"),
		`odd.yaml:8:`, `"ubuntu", and gets Debian 12`, `"disk" is a tosca.nodes.Storage.BlockStorage without operations`,
		`fits the requirement "host" of "site"`, `"gone.sh" is missing`, `cannot run "start.war"`,
		`the group "all" has no effect`, `the policy "grow" is not enforced`, `the workflow "careful" cannot be run`)
	_, err := r.Start(t.Context(), p, assistant.RunOptions{})
	if names, _ := r.Names(t.Context()); err == nil || !strings.Contains(err.Error(), "gone.sh") || len(names) > 0 {
		t.Errorf("starting gave %v, and the deployments %v", err, names)
	}
}

func TestOutputsAreShownAndSecretOnesHidden(t *testing.T) {
	r := rehearse(t)
	p := r.plan(write(t, "told.yaml", header+`
node_types:
  App:
    derived_from: tosca.nodes.SoftwareComponent
    properties:
      root_password: {type: string}
    attributes:
      unmapped: {type: string}
    interfaces:
      Standard:
        operations:
          create:
            implementation: run.sh
            inputs:
              pw: {type: string, default: {get_property: [SELF, root_password]}}
topology_template:
  inputs:
    api_token: {type: string}
    ports: {type: list, entry_schema: integer}
  node_templates:
    vm: {type: tosca.nodes.Compute}
    app: {type: App, properties: {root_password: spelt-out}}
  outputs:
    URL: {value: {concat: ['http://', {get_attribute: [vm, public_address]}, ':', {get_input: [ports, 1]}, '/{{x}}']}}
    network: {value: {token: [{get_attribute: [vm, private_address]}, '.', 0]}}
    both: {value: [{get_operation_output: [app, Standard, create, id]}, {get_attribute: [app, unmapped]}]}
    part: {value: {token: [{get_input: api_token}, '-', 1]}}
    root: {value: {get_property: [app, root_password]}}
`, "run.sh", "true"), "inputs.api_token", "hush-hush2", "inputs.ports", "[80, 8080]")
	r.run(p)
	status, err := r.Status(t.Context(), "told")
	must(t, err)
	shown, err := json.Marshal([]any{status, p.Report})
	must(t, err)
	holds(t, string(shown), `"outputs.url","value":"http://198.18.0.1:8080/{{x}}"`, `"outputs.network","value":"198"`,
		`"outputs.both","value":"[\"0\",\"0\"]"`, `"outputs.part","secret":true`, `"outputs.root","secret":true`)
	if strings.Contains(string(shown), "hush") || strings.Contains(string(shown), "spelt-out") {
		t.Errorf("a secret is shown in %s", shown)
	}
	if part, err := r.Secret(t.Context(), "told", "outputs.part"); part != "hush2" {
		t.Errorf("the secret output is %q, %v", part, err)
	}
}

func TestOperationsAndWorkflowsRunOnRequest(t *testing.T) {
	r := rehearse(t)
	r.run(r.plan("../../examples/shop"))
	for request, want := range map[string]string{
		"product-db restock": "product-db-1.restock",
		"workflows reopen":   "apache-1.stop product-db-1.restock apache-1.start",
		"apache reopen":      "apache-1.stop product-db-1.restock apache-1.start",
	} {
		service, operation, _ := strings.Cut(request, " ")
		p, err := r.PlanOperation(t.Context(), assistant.OperationRequest{Deployment: "shop", Service: service, Operation: operation})
		must(t, err)
		r.runsInOrder(p, want)
	}
}
