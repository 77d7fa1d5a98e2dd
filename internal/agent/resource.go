package agent

// A Resource is something that a cloud hosts. As an action it is made, brought up to date or
// removed, and as a check it is compared with what the cloud has. The controller does both itself:
// no machine's agent is sent one.
type Resource struct {
	Kind string `json:"kind"`
	// Owner is the instance or the binding that it belongs to, and Label what people should know it by.
	Owner string `json:"owner"`
	Label string `json:"label"`
	// With holds its settings. For a removal it holds only those that say which resource is meant.
	With   map[string]string `json:"with,omitempty"`
	Absent bool              `json:"absent,omitempty"`
	// Archive is the ZIP archive whose digest is the setting "files". It is never recorded.
	Archive []byte `json:"-"`
}
