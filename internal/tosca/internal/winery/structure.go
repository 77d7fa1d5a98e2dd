package winery

import (
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
)

// A shape is what TOSCA 1.0's schema asks of an element: the attributes that it must have, and the
// children that it may. Elements that are not listed are not looked into.
type shape struct{ attributes, children string }

const (
	typeChildren           = "Tags DerivedFrom PropertiesDefinition "
	templateChildren       = "Properties PropertyConstraints "
	implementationChildren = "Tags DerivedFrom RequiredContainerFeatures ImplementationArtifacts "
)

var shapes = map[string]shape{
	"Definitions": {"", "Extensions Import Types ServiceTemplate NodeType NodeTypeImplementation RelationshipType RelationshipTypeImplementation " +
		"RequirementType CapabilityType ArtifactType ArtifactTemplate PolicyType PolicyTemplate"},
	"ServiceTemplate":      {"id", "Tags BoundaryDefinitions TopologyTemplate Plans"},
	"TopologyTemplate":     {"", "NodeTemplate RelationshipTemplate Groups"},
	"NodeTemplate":         {"id type", templateChildren + "Requirements Capabilities Policies DeploymentArtifacts"},
	"RelationshipTemplate": {"id type", templateChildren + "SourceElement TargetElement RelationshipConstraints Policies"},
	"SourceElement":        {"ref", ""},
	"TargetElement":        {"ref", ""},
	"Requirements":         {"", "Requirement"},
	"Requirement":          {"id name", templateChildren},
	"Capabilities":         {"", "Capability"},
	"Capability":           {"id name", templateChildren},
	"Policies":             {"", "Policy"},
	"DeploymentArtifacts":  {"", "DeploymentArtifact"},

	"NodeType":               {"name", typeChildren + "RequirementDefinitions CapabilityDefinitions InstanceStates Interfaces"},
	"RelationshipType":       {"name", typeChildren + "InstanceStates Interfaces SourceInterfaces TargetInterfaces ValidSource ValidTarget"},
	"RequirementType":        {"name", typeChildren},
	"CapabilityType":         {"name", typeChildren},
	"ArtifactType":           {"name", typeChildren},
	"PolicyType":             {"name", typeChildren + "AppliesTo"},
	"DerivedFrom":            {"", ""},
	"RequirementDefinitions": {"", "RequirementDefinition"},
	"RequirementDefinition":  {"name requirementType", "Constraints"},
	"CapabilityDefinitions":  {"", "CapabilityDefinition"},
	"CapabilityDefinition":   {"name capabilityType", "Constraints"},
	"Interfaces":             {"", "Interface"},
	"SourceInterfaces":       {"", "Interface"},
	"TargetInterfaces":       {"", "Interface"},
	"Interface":              {"name", "Operation"},
	"Operation":              {"name", "InputParameters OutputParameters"},
	"InputParameters":        {"", "InputParameter"},
	"InputParameter":         {"name", ""},
	"OutputParameters":       {"", "OutputParameter"},
	"OutputParameter":        {"name", ""},

	"NodeTypeImplementation":         {"name nodeType", implementationChildren + "DeploymentArtifacts"},
	"RelationshipTypeImplementation": {"name relationshipType", implementationChildren},
	"ImplementationArtifacts":        {"", "ImplementationArtifact"},
	"ArtifactTemplate":               {"id type", templateChildren + "ArtifactReferences"},
	"ArtifactReferences":             {"", "ArtifactReference"},
	"ArtifactReference":              {"reference", "Include Exclude"},
	"PolicyTemplate":                 {"id type", templateChildren},
}

// checkShape reports what does not fit the schema. Elements of other namespaces are extensions.
func (t *translator) checkShape(e *element) {
	s, known := shapes[e.name.Local]
	if !known {
		return
	}
	for name := range strings.FieldsSeq(s.attributes) {
		if e.attribute(name) == "" {
			t.problems.Add(e.at, e.name.Local+" lacks the attribute "+diag.Quote(name), "")
		}
	}
	allowed := strings.Fields(s.children + " documentation")
	for _, child := range e.children {
		switch {
		case child.name.Space != toscaNamespace:
		case slices.Contains(allowed, child.name.Local):
			t.checkShape(child)
		default:
			t.problems.Add(child.at, e.name.Local+" cannot hold "+diag.Quote(child.name.Local), diag.Suggest(child.name.Local, allowed))
		}
	}
}
