package providertest_test

import (
	"testing"

	"github.com/lipari-deploy/lipari/internal/providertest"
	"github.com/lipari-deploy/lipari/internal/simulated"
	"github.com/lipari-deploy/lipari/launcher"
	"github.com/lipari-deploy/lipari/launcher/local"
)

func TestTheSimulationsVolumesConform(t *testing.T) {
	options := simulated.Options{Folder: t.TempDir(), Offers: local.Offers()}
	providertest.RunVolumes(t, providertest.Subject{New: func(*testing.T) launcher.Provider { return simulated.New(options) }})
}
