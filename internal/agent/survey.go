package agent

// A Survey asks how a machine is doing, and changes nothing.
type Survey struct {
	// Checks are each tried once, side by side, for a few seconds at most.
	Checks []Check `json:"checks,omitempty"`
	// Files are paths to hash.
	Files []string `json:"files,omitempty"`
	// Readings are taken side by side with the checks.
	Readings []Reading `json:"readings,omitempty"`
	Logs     *LogQuery `json:"logs,omitempty"`
	Secrets  []string  `json:"secrets,omitempty"`
}

// Findings answer a Survey, entry for entry.
type Findings struct {
	// Faults holds why each check failed, or "" for one that passed.
	Faults []string `json:"faults,omitempty"`
	// Hashes holds the hexadecimal SHA-256 of each file, or "" for one that is missing.
	Hashes []string `json:"hashes,omitempty"`
	// Measures holds the result of each reading.
	Measures []Measure `json:"measures,omitempty"`
	Logs     Logs      `json:"logs,omitzero"`
}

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
