package render

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/template"
)

// Work is a rendered task, with all that is recorded about it.
type Work struct {
	Task, Undo agent.Task
	// Readings are taken once the task has succeeded. Task.Secrets covers them.
	Readings []agent.Reading
	// Digest changes exactly when the task has to run again.
	Digest string
	// Awaits lists the sources of the placeholders in it. Work that awaits any cannot run.
	Awaits []Source
	// Outputs names the results that the task must give, SecretOutputs included.
	Outputs, SecretOutputs []string
	// Programs names those of Lipari's programs that the machine must have been sent.
	Programs []string
	// Files, Providers and Partings are as in inventory.Applied.
	Files     map[string]string
	Providers map[string][]string
	Partings  map[string][]agent.Action
}

// Idle reports whether there is nothing for an agent to do.
func (w *Work) Idle() bool { return len(w.Task.Actions)+len(w.Task.Checks) == 0 }

const defaultTimeout = 10 * time.Minute

// A job is one Work in the making. It keeps the first error, so that rendering reads straight through.
type job struct {
	*Renderer
	Work
	machine *inventory.Machine
	// viewer is the machine from which addresses are to be reached.
	viewer *inventory.Machine
	scope  *template.Scope
	// completeScope, if set, adds the requirements to the scope, once a template needs them.
	completeScope func() error
	// secrets are those that the instance is entitled to. An agent is sent no others, not even to
	// hide them, so secretOutputs of any instance join them only where they are used.
	secrets, secretOutputs []string
	// unknownOutputs lists the sources of the outputs in the scope that are placeholders.
	unknownOutputs []Source
	// binding is the one being made, if any, and removals take back the resources rendered so far.
	binding  *inventory.Binding
	removals []agent.Action
	err      error
}

func (j *job) fill(do []knowledgebase.Action, checks []knowledgebase.Check, undo []knowledgebase.Action, timeout time.Duration) {
	timeout = cmp.Or(timeout, defaultTimeout)
	j.Task = agent.Task{Actions: j.actions(do), Checks: j.checks(checks), Timeout: timeout}
	j.Undo = agent.Task{Actions: j.actions(undo), Timeout: timeout}
	j.Partings = j.partings(undo)
	j.completeResources()
	for i := range do {
		if j.applies(&do[i]) {
			j.Outputs = slices.Concat(j.Outputs, do[i].Outputs, do[i].SecretOutputs)
			j.SecretOutputs = append(j.SecretOutputs, do[i].SecretOutputs...)
		}
	}
	j.fail(j.Seal())
}

// Seal works out the Files and the Digest of work whose tasks and readings are complete.
func (w *Work) Seal() error {
	w.Files = map[string]string{}
	for _, action := range w.Task.Actions {
		if f := action.File; f != nil && f.Absent {
			w.Files[f.Path] = ""
		} else if f != nil {
			w.Files[f.Path] = cmp.Or(f.Blob, hash(f.Content))
		}
	}
	encoded, err := json.Marshal(struct {
		Do, Undo  []agent.Action
		Checks    []agent.Check
		Providers map[string][]string
		Readings  []agent.Reading `json:",omitempty"`
	}{w.Task.Actions, w.Undo.Actions, w.Task.Checks, w.Providers, w.Readings})
	w.Digest = hash(encoded)
	return err
}

func (j *job) finish(subject string) (*Work, error) {
	if j.err != nil {
		return nil, fmt.Errorf("cannot render %s: %w", subject, j.err)
	}
	j.Task.Secrets, j.Undo.Secrets = unique(j.secrets), unique(j.secrets)
	j.Awaits, j.Programs = unique(j.Awaits), unique(j.Programs)
	return &j.Work, nil
}

func (j *job) fail(err error) {
	if j.err == nil {
		j.err = err
	}
}

func (j *job) text(t *template.Template) string {
	if complete := j.completeScope; complete != nil && t != nil && mentions(t, "Use", "Providers") {
		j.completeScope = nil
		j.fail(complete())
	}
	text, err := t.Render(j.scope)
	j.fail(err)
	j.Awaits = append(j.Awaits, j.placeholders.in(text)...)
	// An output can steer a condition without showing in the text.
	if t != nil && len(j.unknownOutputs) > 0 && mentions(t, "Out", "Peers", "Use", "Providers", "Client") {
		j.Awaits, j.unknownOutputs = append(j.Awaits, j.unknownOutputs...), nil
	}
	for _, secret := range j.secretOutputs {
		if spellings := template.Spellings(secret); len(within(text, spellings)) > 0 {
			j.secrets = append(j.secrets, spellings...)
		}
	}
	return text
}

func (j *job) texts(templates []*template.Template) []string {
	var texts []string
	for _, t := range templates {
		texts = append(texts, j.text(t))
	}
	return texts
}

func (j *job) holds(condition *template.Template) bool {
	return condition == nil || j.text(condition) != ""
}

// within returns the secrets that the text holds.
func within(text string, secrets []string) []string {
	return slices.DeleteFunc(slices.Clone(secrets), func(secret string) bool { return !strings.Contains(text, secret) })
}

func unique[T cmp.Ordered](items []T) []T {
	slices.Sort(items)
	return slices.Clone(slices.Compact(items))
}

func hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
