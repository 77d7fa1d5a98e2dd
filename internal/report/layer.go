package report

import "time"

// A Layer is what was installed once, for new machines to start with.
type Layer struct {
	Target string `json:"target"`
	ID     string `json:"id"`
	// Parent is the id of the layer beneath, if there is one.
	Parent     string    `json:"parent,omitempty"`
	Components []string  `json:"components"`
	Size       int64     `json:"size"`
	Built      time.Time `json:"built"`
	// Expires is when new machines stop getting it.
	Expires time.Time `json:"expires"`
	// Machines counts those that stand on it, running or not.
	Machines int `json:"machines"`
	// Error says why it could not be built.
	Error string `json:"error,omitempty"`
}
