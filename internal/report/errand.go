package report

// An Errand is the purpose of a run that works on a deployment as it is, and leaves its design alone.
type Errand string

// The errands.
const (
	Operating Errand = "operation"
	BackingUp Errand = "backup"
	Restoring Errand = "restore"
)

// An Operation is a list of actions that a service runs on request.
type Operation struct {
	Service string `json:"service"`
	Name    string `json:"name"`
	Summary string `json:"summary,omitempty"`
	// Instances are those that it can run on, oldest first.
	Instances []string `json:"instances"`
}
