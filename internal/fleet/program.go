package fleet

import (
	"crypto/sha256"
	"encoding/hex"
)

// Where the agent lives on a machine.
const (
	programFolder = "/usr/local/lib/lipari"
	programPath   = programFolder + "/lipari-agent"
	unit          = "lipari-agent.service"
)

// A Program is the agent, built for one architecture.
type Program struct {
	Architecture string
	Content      []byte
}

func (p Program) hash() string {
	sum := sha256.Sum256(p.Content)
	return hex.EncodeToString(sum[:])
}
