package local_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/local"
)

func TestNothingIsMadeForADeploymentThatDoesNotExist(t *testing.T) {
	root := t.TempDir()
	provider := local.New(local.Options{Home: filepath.Join(root, "home"), Cache: filepath.Join(root, "cache"), Mirror: "http://a.test/debian"})
	ctx := t.Context()
	provider.Diagnose(ctx)
	machines, err := provider.List(ctx, "none")
	err = errors.Join(err, provider.Destroy(ctx, "none", "a"), provider.Release(ctx, "none"),
		provider.Conceal(ctx, launcher.Machine{Deployment: "none", Name: "a"}, 80))
	if err != nil || len(machines) > 0 {
		t.Errorf("got %v, %v", machines, err)
	}
	if _, err := provider.Boot(ctx, launcher.Order{Deployment: "none", Name: "a", Offer: "tiny"}, nil); err == nil || !strings.Contains(err.Error(), "tiny") {
		t.Errorf("an unknown offer gave %v", err)
	}
	if made, _ := os.ReadDir(root); len(made) > 0 {
		t.Errorf("made %v", made)
	}
}

func TestReleaseRefusesWhatIsNoDeployment(t *testing.T) {
	home := filepath.Join(t.TempDir(), "home")
	if err := os.Mkdir(home, 0o700); err != nil {
		t.Fatal(err)
	}
	for _, id := range []string{"", ".", "..", "a/..", "Upper"} {
		if err := local.New(local.Options{Home: home}).Release(t.Context(), id); err == nil {
			t.Errorf("released %q", id)
		}
	}
	if _, err := os.Stat(home); err != nil {
		t.Error(err)
	}
}
