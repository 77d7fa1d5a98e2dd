package executor

import (
	"sync"
	"sync/atomic"

	"github.com/lipari-deploy/lipari/filler"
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

func newHider(values *filler.Values) *hider {
	var secrets []string
	for _, v := range values.All() {
		if v.Secret {
			secrets = append(secrets, v.Text.Reveal())
		}
	}
	h := &hider{}
	h.learn(secrets...)
	return h
}

func (h *hider) learn(secrets ...string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, secret := range secrets {
		h.secrets = append(h.secrets, template.Spellings(secret)...)
	}
	h.redactor.Store(redact.New(h.secrets))
}

func (h *hider) hide(text string) string { return h.redactor.Load().String(text) }
