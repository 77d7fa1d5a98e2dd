package report

import (
	"fmt"
	"strings"
)

// A Volume holds the data folders of one instance, and outlives its machine.
type Volume struct {
	Name    string `json:"name"`
	Service string `json:"service"`
	// Instance has its data on it, and Machine has it attached. Either may be empty in a status.
	Instance string   `json:"instance,omitempty"`
	Machine  string   `json:"machine,omitempty"`
	Zone     string   `json:"zone,omitempty"`
	Folders  []string `json:"folders"`
	GiB      int64    `json:"gib"`
	// Cost is part of the deployment's.
	Cost      Money `json:"cost"`
	Encrypted bool  `json:"encrypted"`
	// New marks, in a plan, a volume that does not exist yet.
	New bool `json:"new,omitempty"`
}

// Terms gives the size, and whether it is encrypted.
func (v Volume) Terms() string {
	if v.Encrypted {
		return fmt.Sprintf("%d GiB, encrypted", v.GiB)
	}
	return fmt.Sprintf("%d GiB, not encrypted", v.GiB)
}

// Contents says what it holds, and where it is.
func (v Volume) Contents() string {
	text := strings.Join(v.Folders, " and ") + " of " + v.Service
	if v.Instance != "" {
		text = strings.Join(v.Folders, " and ") + " of " + v.Instance
	}
	if v.Machine == "" {
		return text + ", not attached"
	}
	return text + ", on " + v.Machine
}
