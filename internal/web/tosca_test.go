package web_test

import (
	"archive/zip"
	"net/http"
	"strings"
	"testing"
	"testing/fstest"
)

const greeter = `tosca_definitions_version: tosca_simple_yaml_1_3
metadata: {template_name: greeter}
topology_template:
  inputs:
    cores: {type: integer, description: How many cores it gets.}
    api_token: {type: string}
  node_templates:
    rehearsal: {type: lipari.targets.Simulated}
    vm: {type: tosca.nodes.Compute, capabilities: {host: {properties: {num_cpus: {get_input: cores}}}}}
    app:
      type: tosca.nodes.SoftwareComponent
      interfaces: {Standard: {operations: {create: create.sh}}}
  policies:
    - grow: {type: tosca.policies.Scaling}
  outputs:
    where: {value: {concat: ['<b>', {get_attribute: [vm, private_address]}]}}
    token: {value: {get_input: api_token}}
`

func greeterCSAR(t *testing.T) string {
	var packed strings.Builder
	archive := zip.NewWriter(&packed)
	must(t, archive.AddFS(fstest.MapFS{"service.yaml": {Data: []byte(greeter)}, "create.sh": {Data: []byte("true")}}))
	must(t, archive.Close())
	return packed.String()
}

func TestAnUploadedCSARIsFilledInDeployedAndShowsItsOutputs(t *testing.T) {
	s := newSite(t)
	page := s.upload(greeterCSAR(t)).expect(http.StatusOK, "What is the value of cores?", "How many cores it gets.")
	review := page.post(page.path, "inputs.cores", "8", "inputs.api_token", "hush-hush").
		expect(http.StatusOK, "Review greeter", "xlarge", `the policy "grow" is not enforced`).lacks("hush-hush")
	review.post(review.beside("start")).ended().expect(http.StatusOK, "greeter is up", "outputs.where").lacks("<b>198")
	s.get("/deployments/greeter").expect(http.StatusOK, "<b>198.18.0.1", "outputs.token").lacks("hush-hush")
}

func TestAnUploadedTemplateReachesNoFileOfTheServer(t *testing.T) {
	page := newSite(t).upload(strings.Replace(greeter, "create.sh", "../../examples/shop/scripts/apache-start.sh", 1))
	review := page.post(page.path, "inputs.cores", "1", "inputs.api_token", "hush-hush").expect(http.StatusBadRequest, "cannot be deployed", "is missing")
	review.post(review.beside("start")).expect(http.StatusBadRequest, "is missing")
}
