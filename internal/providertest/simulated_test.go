package providertest_test

import (
	"path/filepath"
	"testing"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/simulated"
	"github.com/lipari-deploy/lipari/internal/providertest"
)

func TestTheSimulationConforms(t *testing.T) {
	options := simulated.Options{Folder: t.TempDir(), Offers: []launcher.Offer{{
		Name: "small", Cents: 500, Architecture: "amd64", Systems: []string{"debian-12"},
		Resources: map[string]int64{"cpu": 1000, "memory": 1 << 30},
	}}}
	providertest.Run(t, providertest.Subject{
		New: func(*testing.T) launcher.Provider { return simulated.New(options) },
		Remains: func(t *testing.T, deployment string) []string {
			files, err := filepath.Glob(filepath.Join(options.Folder, deployment, "*"))
			if err != nil {
				t.Fatal(err)
			}
			return files
		},
	})
}
