package executor

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/lipari-deploy/lipari/internal/filler"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/redact"
	"github.com/lipari-deploy/lipari/internal/template"
)

// A hider keeps all of a deployment's secrets out of its events. An agent hides only those that it
// was sent, and a provider none.
type hider struct {
	redactor atomic.Pointer[redact.Redactor]
	mu       sync.Mutex
	secrets  []string
}

func newHider(values *filler.Values, inv *inventory.Inventory) *hider {
	var secrets []string
	for _, v := range values.All() {
		if v.Secret {
			secrets = append(secrets, v.Text.Reveal())
		}
	}
	// The records know the secret outputs of earlier runs, and the secrets that are being replaced.
	h := &hider{}
	for _, i := range inv.Instances {
		for _, stage := range i.Stages {
			h.secrets = append(h.secrets, stage.Undo.Secrets...)
		}
	}
	for _, b := range inv.Bindings {
		h.secrets = append(h.secrets, b.Undo.Secrets...)
	}
	for _, d := range inv.Duties {
		h.secrets = append(h.secrets, d.Undo.Secrets...)
	}
	h.learn(secrets...)
	return h
}

func (h *hider) learn(secrets ...string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, secret := range secrets {
		h.secrets = append(h.secrets, template.Spellings(secret)...)
	}
	slices.Sort(h.secrets)
	h.secrets = slices.Compact(h.secrets)
	h.redactor.Store(redact.New(h.secrets))
}

func (h *hider) hide(text string) string { return h.redactor.Load().String(text) }
