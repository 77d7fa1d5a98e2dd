package journal

import "github.com/lipari-deploy/lipari/internal/agent/internal/relay"

// Spool holds the frames of the task's stream while it runs.
func (e Entry) Spool() relay.Spool { return relay.Spool(e.path(scratchFolder)) }
