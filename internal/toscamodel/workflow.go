package toscamodel

import "github.com/lipari-deploy/lipari/internal/diag"

// A Workflow is a graph of steps without cycles. A step that no other names starts at once.
type Workflow struct {
	At                diag.Position
	Name, Description string
	Metadata          map[string]string
	Inputs            Properties
	Preconditions     []Precondition
	Steps             []*Step
	// Implementation, if not nil, is a file in another workflow language that stands for the steps.
	Implementation *Artifact
	Outputs        []Mapping
}

// A Precondition must hold of a node or a group, or of the whole template if both are nil.
type Precondition struct {
	At    diag.Position
	Node  *Node
	Group *Group
	// Condition is a call that gives a boolean. Evaluate it with the node, or each member, as SELF.
	Condition Value
}

// A Step runs activities, in order, on a node or on each member of a group.
type Step struct {
	At    diag.Position
	Name  string
	Node  *Node
	Group *Group
	// Requirement, if not empty, names the one of the node's whose relationship is acted on.
	Requirement string
	// Host is SOURCE, TARGET or empty.
	Host string
	// Filter is Null, or a condition as in Precondition without which the step is skipped.
	Filter               Value
	Activities           []Activity
	OnSuccess, OnFailure []*Step
}

// An ActivityKind says what an activity does.
type ActivityKind string

// The kinds of activity.
const (
	CallOperation ActivityKind = "call_operation"
	SetState      ActivityKind = "set_state"
	Delegate      ActivityKind = "delegate"
	Inline        ActivityKind = "inline"
)

// An Activity is one action of a step or a trigger.
type Activity struct {
	At   diag.Position
	Kind ActivityKind
	// Name is that of the operation, the state or the workflow. Interface is the operation's.
	Interface, Name string
	Inputs          Properties
}
