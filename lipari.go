// Package lipari lets a Go program do what the lipari command does: load a catalog, find the cheapest
// machines for a design, plan, launch and remove. Package provider adds a source of machines.
//
// Later versions only add to these two packages. Structs may gain fields, so write their literals
// with field names.
package lipari

import (
	"cmp"
	"context"
	"sync"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/provider"
)

// Options say where an assistant keeps things, and what it knows beyond what is built in.
type Options struct {
	// Home holds the state, and Cache what can be fetched again. They default to those of the command.
	Home, Cache string
	// Catalogs are folders of components, or git URLs pinned to a commit, that extend the built-in ones.
	Catalogs []string
	// Providers are the program's own kinds of target.
	Providers []provider.Kind
}

// An Assistant answers for the deployments of one home. It is safe for concurrent use, and other
// processes may use the same home. A call whose context ends returns that context's error.
type Assistant struct {
	inner *assistant.Assistant
	// open ends when Close begins. mutex orders that against the counting of a call.
	open  context.Context
	mutex sync.Mutex
	calls sync.WaitGroup
	close func() error
}

// Open loads the catalog; ctx bounds only the fetching of what is in git. Nothing is created in the
// home until there is something to store.
func Open(ctx context.Context, options Options) (*Assistant, error) {
	targets, err := assistant.CustomTargets(options.Providers)
	if err != nil {
		return nil, err
	}
	inner, err := assistant.Open(ctx, assistant.Options{Home: options.Home, Cache: options.Cache, Catalogs: options.Catalogs, Targets: targets})
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	open, end := context.WithCancel(context.Background())
	a := &Assistant{inner: inner, open: open}
	a.close = sync.OnceValue(func() error {
		a.mutex.Lock()
		end()
		a.mutex.Unlock()
		a.calls.Wait()
		return inner.Close()
	})
	return a, nil
}

// Close cancels this assistant's calls and the runs that it launched, and waits for them. Later calls
// that take a context fail with [ErrClosed]. It may be called more than once.
func (a *Assistant) Close() error { return a.close() }

// call does work that Close cancels and waits for, so that none opens the home or starts a run after it.
func call[T any](ctx context.Context, a *Assistant, work func(context.Context) (T, error)) (none T, err error) {
	a.mutex.Lock()
	if err = a.interruption(ctx); err == nil {
		a.calls.Add(1)
		defer a.calls.Done()
	}
	a.mutex.Unlock()
	if err != nil {
		return none, err
	}
	working, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(a.open, cancel)()
	result, err := work(working)
	if err != nil {
		return none, cmp.Or(a.interruption(ctx), exported(err))
	}
	return result, nil
}

// interruption says why a call must end, or is nil.
func (a *Assistant) interruption(ctx context.Context) error {
	if a.open.Err() != nil {
		return ErrClosed
	}
	return ctx.Err()
}

// A Component describes one piece of software in the catalog.
type Component struct {
	// Name is what a design calls it, and Title what people do.
	Name, Title, Summary string

	_ [0]func() // not comparable, so that it can gain a field of any type
}

// Components lists the catalog, by name.
func (a *Assistant) Components() []Component {
	var all []Component
	for _, c := range a.inner.Catalog().Components() {
		all = append(all, Component{Name: c.Name, Title: c.Title, Summary: c.Summary})
	}
	return all
}

// A Design says what is wanted.
type Design struct {
	inner *design.Design
	// local lets it read this host's environment and files.
	local bool

	_ [0]func() // not comparable, so that it can gain a field of any type
}

// ReadDesign reads a design or a TOSCA template. It is trusted as one given to the command is: it may
// take values from this host's environment and files. The error lists every fault with its place.
func (a *Assistant) ReadDesign(ctx context.Context, path string) (*Design, error) {
	return call(ctx, a, func(ctx context.Context) (*Design, error) {
		inner, err := a.inner.ReadFile(ctx, design.Original{File: path})
		return &Design{inner: inner, local: true}, err
	})
}

// ParseDesign is ReadDesign for text, which messages call by the given file name. Such a design
// takes no value from this host's environment or files: give those in [Request.Answers].
func (a *Assistant) ParseDesign(file string, text []byte) (*Design, error) {
	inner, err := a.inner.ParseDesign(file, text)
	if err != nil {
		return nil, err
	}
	return &Design{inner: inner}, nil
}

// Secret reveals a value of a deployment by its name, SERVICE.VARIABLE, such as a generated password.
func (a *Assistant) Secret(ctx context.Context, deployment, name string) (string, error) {
	return call(ctx, a, func(ctx context.Context) (string, error) { return a.inner.Secret(ctx, deployment, name) })
}
