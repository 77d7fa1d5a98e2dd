package local_test

import (
	"os"
	"testing"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/local"
	"github.com/lipari-deploy/lipari/internal/providertest"
)

func TestLocalVolumesConform(t *testing.T) {
	if os.Getenv("LIPARI_TEST_FULL") == "" {
		t.Skip("boots two more machines; set LIPARI_TEST_FULL=1")
	}
	options := realOptions(t)
	providertest.RunVolumes(t, providertest.Subject{New: func(*testing.T) launcher.Provider { return local.New(options) }})
}
