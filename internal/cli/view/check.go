package view

import (
	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/units"
)

// FileWarnings leaves each on one line, where editors look for its position.
func FileWarnings(warnings []diag.Problem) []text.Line {
	return each(warnings, func(w diag.Problem) text.Line {
		w.Message = "warning: " + w.Message
		return text.Caution(w.String())
	})
}

// ValidTemplate announces a TOSCA template that has no error.
func ValidTemplate(file, dialect string, nodes int) text.Line {
	return text.Plainf("%s is valid: %s, with %s.", file, dialect, units.Count(nodes, "node template"))
}
