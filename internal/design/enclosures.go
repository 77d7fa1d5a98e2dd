package design

// Enclosures are what a design reads from its author's host, sent along to a controller on another.
// They may hold secrets, and are never stored. Each is under its name or path as the design has it.
type Enclosures struct {
	// Env has an empty content for a variable that is not set.
	Env map[string]Enclosure `json:"env,omitempty"`
	// Files holds texts, and Archives the ZIP archives for variables of the type "files".
	Files    map[string]Enclosure `json:"files,omitempty"`
	Archives map[string]Enclosure `json:"archives,omitempty"`
}

// An Enclosure is what was read, or else why it could not be.
type Enclosure struct {
	Content []byte `json:"content,omitempty"`
	Error   string `json:"error,omitempty"`
}

// Enclosed returns what came with the design, which may be nothing.
func (d *Design) Enclosed() Enclosures {
	if d.Enclosures == nil {
		return Enclosures{}
	}
	return *d.Enclosures
}
