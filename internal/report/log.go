package report

import "time"

// A LogLine is one that an instance's own software wrote.
type LogLine struct {
	Time     time.Time `json:"time"`
	Instance string    `json:"instance"`
	// Source is the program or the file. It is empty for a word from Lipari, that the instance cannot be reached.
	Source string `json:"source,omitempty"`
	Text   string `json:"text"`
}
