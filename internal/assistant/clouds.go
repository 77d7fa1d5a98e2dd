package assistant

import (
	"github.com/lipari-deploy/lipari/design"
	"github.com/lipari-deploy/lipari/internal/target"
)

func (a *Assistant) cloudTarget(design.Target, map[string]int64) *target.Target { return nil }
