package assistant

import (
	"github.com/lipari-deploy/lipari/design"
	"github.com/lipari-deploy/lipari/internal/target"
	"github.com/lipari-deploy/lipari/launcher"
)

// agents returns the way to the agents on a provider's machines.
func (a *Assistant) agents(_ design.Target, provider launcher.Provider) target.Agents {
	return target.OverSSH(provider)
}
