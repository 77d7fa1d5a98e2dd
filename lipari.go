// Package lipari lets a Go program do what the lipari command does: load a catalog, find the cheapest
// machines for a design, plan, launch and remove. Package provider adds a source of machines.
//
// Later versions only add to these two packages. Structs may gain fields, so write their literals
// with field names.
package lipari

import (
	"context"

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
// processes may use the same home.
type Assistant struct {
	inner *assistant.Assistant
}

// Open loads the catalog. Nothing is created in the home until there is something to store.
func Open(options Options) (*Assistant, error) {
	targets, err := assistant.CustomTargets(options.Providers)
	if err != nil {
		return nil, err
	}
	inner, err := assistant.Open(assistant.Options{Home: options.Home, Cache: options.Cache, Catalogs: options.Catalogs, Targets: targets})
	if err != nil {
		return nil, err
	}
	return &Assistant{inner}, nil
}

// Close cancels the runs that this assistant launched and that are still going, and waits for them.
func (a *Assistant) Close() error { return a.inner.Close() }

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
}

// ReadDesign reads a design or a TOSCA template. It is trusted as one given to the command is: it may
// take values from this host's environment and files. The error lists every fault with its place.
func (a *Assistant) ReadDesign(ctx context.Context, path string) (*Design, error) {
	inner, err := a.inner.ReadFile(ctx, design.Original{File: path})
	if err != nil {
		return nil, err
	}
	return &Design{inner: inner, local: true}, nil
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
	return a.inner.Secret(ctx, deployment, name)
}
