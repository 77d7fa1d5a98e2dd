package local

import (
	"context"

	"github.com/lipari-deploy/lipari/internal/launcher"
)

// Scope implements launcher.Provider.
func (*Provider) Scope(context.Context) (string, error) { return "", nil }

// Admit implements launcher.Provider. Sizes are nominal, so there is no quota to check.
func (*Provider) Admit(context.Context, []launcher.Order) error { return nil }

// Secure implements launcher.Provider. Only the deployment's own machines are on its network, and
// only what is exposed can be reached from the host, so there is no firewall to set.
func (*Provider) Secure(context.Context, string, []launcher.Group) error { return nil }
