package report

// An Output is a value that a design says to show.
type Output struct {
	// Name is outputs.NAME.
	Name string `json:"name"`
	// Value is empty for a secret, which "lipari secret" prints.
	Value  string `json:"value,omitempty"`
	Secret bool   `json:"secret,omitempty"`
}
