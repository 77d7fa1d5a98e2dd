package duty

import (
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/patch"
	"github.com/lipari-deploy/lipari/internal/render"
)

// updates is every machine's.
func updates(*render.Renderer, *inventory.Machine) (*Duty, error) {
	return &Duty{Name: "updates", Subject: "the watch for updates", Work: patch.Watch()}, nil
}
