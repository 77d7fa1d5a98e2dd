package assistant

import (
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/local"
	"github.com/lipari-deploy/lipari/internal/target"
)

// agents returns the way to the agents on a provider's machines.
func (a *Assistant) agents(settings design.Target, provider launcher.Provider) target.Agents {
	if settings.Transport != "xmpp" {
		return target.OverSSH(provider)
	}
	var forward target.Forwarder
	if containers, isLocal := provider.(*local.Provider); isLocal {
		forward = containers.Forward
	}
	return target.OverXMPP(a.options.Home, provider, forward)
}
