package agent

// A Reading is a script that tells how something is doing, and changes nothing. As a monitoring
// plugin does, it prints one line and exits with its Level.
type Reading struct {
	Name string `json:"name"`
	Run  Script `json:"run"`
}

// A Level says how much a measure matters.
type Level int

// The levels. A reading that exits with any other status, or does not end in time, has Unknown.
const (
	Fine Level = iota
	Warning
	Trouble
	Unknown
)

// A Measure is the result of a Reading.
type Measure struct {
	Level Level `json:"level"`
	// Text is the last line that it printed.
	Text string `json:"text,omitempty"`
}
