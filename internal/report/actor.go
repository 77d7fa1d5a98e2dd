package report

import (
	"fmt"
	"strconv"

	"github.com/lipari-deploy/lipari/internal/lazy"
)

// An Actor is who started a run or did another deed, and from where.
type Actor struct {
	// Who is the name of a token, an address in chat, or the user of a process.
	Who      string `json:"who"`
	FrontEnd string `json:"front_end"`
	// Process is the id of the one that acted: the command's own, or a server's.
	Process int `json:"process,omitempty"`
}

// By words the actor, to follow "by". It is also a stored format.
func (a Actor) By() string {
	if a.FrontEnd == "" {
		return a.Who
	}
	return fmt.Sprintf("%s (%s, process %d)", a.Who, a.FrontEnd, a.Process)
}

var actorParts = lazy.Regexp(`^(.*) \(([^,()]+), process (\d+)\)$`)

// ParseActor reads what By wrote.
func ParseActor(text string) Actor {
	parts := actorParts().FindStringSubmatch(text)
	if parts == nil {
		return Actor{Who: text}
	}
	process, _ := strconv.Atoi(parts[3]) // it is all digits
	return Actor{Who: parts[1], FrontEnd: parts[2], Process: process}
}
