package agent

import "time"

// A LogQuery asks for what units and files have logged. Both lists may hold patterns.
type LogQuery struct {
	Units []string `json:"units,omitempty"`
	Files []string `json:"files,omitempty"`
	// After is the Next of the last answer. Without it, the last Lines of all the sources together are given.
	After *LogPlace `json:"after,omitempty"`
	Lines int       `json:"lines,omitempty"`
}

// A LogPlace is how far the logs have been read.
type LogPlace struct {
	Journal string `json:"journal,omitempty"`
	// Offsets are by inode, so that a file is read to its end after it was rotated.
	Offsets map[uint64]LogOffset `json:"offsets,omitempty"`
}

// A LogOffset is how much of a file has been read, and the path that it had then.
type LogOffset struct {
	Path  string `json:"path"`
	Bytes int64  `json:"bytes"`
}

// Logs answer a LogQuery.
type Logs struct {
	Lines []LogLine `json:"lines,omitempty"`
	Next  LogPlace  `json:"next"`
	// More says that there was too much for one answer.
	More bool `json:"more,omitempty"`
}

// A LogLine is one that a unit or a file logged.
type LogLine struct {
	Time   time.Time `json:"time"`
	Source string    `json:"source"`
	Text   string    `json:"text"`
}
