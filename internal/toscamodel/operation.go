package toscamodel

import (
	"io/fs"
	"time"

	"github.com/lipari-deploy/lipari/internal/diag"
)

// Interfaces are those of one node, relationship or group.
type Interfaces []*Interface

// Get returns the interface of that name, such as Standard or Configure, or nil.
func (list Interfaces) Get(name string) *Interface {
	return first(list, func(i *Interface) bool { return i.Name == name })
}

// Find is Get, but also takes the name of an interface's type, as older templates do.
func (list Interfaces) Find(name string) *Interface {
	if i := list.Get(name); i != nil {
		return i
	}
	return first(list, func(i *Interface) bool { return i.Type != nil && i.Type.Name == name })
}

// An Interface is a set of operations. One that the template does not assign to is shared.
type Interface struct {
	At   diag.Position
	Name string
	// Type is nil if it is given nowhere.
	Type *Type
	// Operations and Notifications hold all that are defined, implemented or not.
	Operations, Notifications []*Operation
}

// Operation returns the operation of that name, or nil. The interface may be nil.
func (i *Interface) Operation(name string) *Operation {
	if i == nil {
		return nil
	}
	return first(i.Operations, func(o *Operation) bool { return o.Name == name })
}

// An Operation is one thing that can be done to a node or a relationship.
type Operation struct {
	At                diag.Position
	Name, Description string
	// Implementation is nil if the operation does nothing. Dependencies go along with it.
	Implementation *Artifact
	Dependencies   []*Artifact
	// Timeout is 0 if none is given.
	Timeout time.Duration
	// Host is SELF, HOST, SOURCE, TARGET, ORCHESTRATOR, or empty if none is given.
	Host string
	// Inputs holds the interface's inputs and then the operation's own, which override them.
	Inputs  Properties
	Outputs []Mapping
}

// A Mapping stores an output in an attribute.
type Mapping struct {
	At   diag.Position
	Name string
	// Entity is SELF, SOURCE or TARGET; in a workflow, a node's name. Path is the attribute's name,
	// perhaps after a capability's and before keys. Both are empty if the output is only declared.
	Entity string
	Path   []string
}

// An Artifact is a file that a node or an operation needs. One written as a bare path has no Name,
// and gets its Type from the file's ending if an artifact type claims that.
type Artifact struct {
	Entity
	// File is the path or address as written.
	File string
	// Repository is the address of the repository that holds it, if one is named.
	Repository                                       string
	DeployPath, Version, Checksum, ChecksumAlgorithm string
	// Files holds the file or folder at Path. It is nil if the artifact is remote or missing.
	Files fs.FS
	Path  string
	// Remote means that File is an address, or is in a repository. Readers never fetch those.
	Remote bool
}

// Read returns the file's bytes. Its error is a diag.List at the artifact's position.
func (a *Artifact) Read() ([]byte, error) {
	switch {
	case a.Remote:
		return nil, diag.Error(a.At, "the artifact "+diag.Quote(a.File)+" is remote", "put the file beside the template")
	case a.Files == nil:
		return nil, diag.Error(a.At, "the artifact "+diag.Quote(a.File)+" is missing", "")
	}
	data, err := fs.ReadFile(a.Files, a.Path)
	if err != nil {
		return nil, diag.Error(a.At, "cannot read the artifact "+diag.Quote(a.File)+": "+err.Error(), "")
	}
	return data, nil
}
