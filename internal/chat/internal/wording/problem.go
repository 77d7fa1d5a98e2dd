package wording

import (
	"errors"

	"github.com/lipari-deploy/lipari/internal/assistant"
)

// Problem says why something could not be done, and what to do about it.
func Problem(err error) string {
	var p page
	if none, ok := errors.AsType[*assistant.NoPlacement](err); ok {
		p.list("No placement meets this design:", none.Causes)
		p.list("What would help:", none.Remedies)
	} else if busy, ok := errors.AsType[*assistant.Busy](err); ok {
		p.add("Not now: %v. To follow it, say \"watch %s\".", busy, busy.Run.Deployment)
	} else if unusable, ok := errors.AsType[*assistant.UnusableTarget](err); ok {
		p.list("The target "+unusable.Diagnosis.Target+" cannot be used from Lipari's host:", assistant.Explain(err).Causes)
	}
	if len(p) == 0 {
		return "Sorry: " + err.Error()
	}
	return p.String()
}
