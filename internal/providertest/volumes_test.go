package providertest_test

import (
	"testing"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/local"
	"github.com/lipari-deploy/lipari/internal/provider/simulated"
	"github.com/lipari-deploy/lipari/internal/providertest"
)

func TestTheSimulationsVolumesConform(t *testing.T) {
	options := simulated.Options{Folder: t.TempDir(), Offers: local.Offers()}
	providertest.RunVolumes(t, providertest.Subject{New: func(*testing.T) launcher.Provider { return simulated.New(options) }})
}
