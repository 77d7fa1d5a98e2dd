package knowledgebase

import (
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/template"
)

// An ActionKind is the key that says what an action does.
type ActionKind string

// The kinds of action, with the fields of Action that each one uses.
const (
	InstallPackages ActionKind = "packages"        // Packages
	RemovePackages  ActionKind = "remove_packages" // Packages
	WriteFile       ActionKind = "file"            // Target, Content, permissions, Reload, Restart
	InstallProgram  ActionKind = "program"         // Program, Target, Restart
	RemoveFile      ActionKind = "remove"          // Target, Reload, Restart
	MakeDirectory   ActionKind = "directory"       // Target, permissions
	SetService      ActionKind = "service"         // Target, State
	RunScript       ActionKind = "run"             // Script, Outputs, SecretOutputs
	MakeResource    ActionKind = "cloud"           // Resource, Outputs, SecretOutputs
)

// An Action is one idempotent change to a machine. A template that was not given is nil.
type Action struct {
	Kind ActionKind
	// Systems, if any, are the only ones on which the action runs.
	Systems []string
	// If renders as "true" when the action is to run.
	If *template.Template
	// Each names a requirement, for each of whose providers the action runs once.
	Each string

	Packages []string
	// PackageLists give further names, from values.
	PackageLists []*template.Template
	// Archive gives a value of the type Files, which replaces Content.
	Archive *template.Template
	// Target is a path, or a systemd unit.
	Target  *template.Template
	Content *template.Template
	// Program names one of Lipari's own programs, to be copied to Target.
	Program      string
	Mode         uint32
	Owner, Group *template.Template
	// Reload and Restart name the units to tell when the file changes.
	Reload, Restart []*template.Template
	// State is "running", "stopped", "reloaded" or "restarted".
	State string

	Script   *Script
	Resource *Resource
	// Outputs and SecretOutputs name the results that the script must give.
	Outputs, SecretOutputs []string

	At diag.Position
}

// A Script is fixed text. Values reach it through its environment and its standard input.
type Script struct {
	Name, Text string
	Env        []Setting
	Stdin      *template.Template
}

// A Setting is a named value.
type Setting struct {
	Name  string
	Value *template.Template
}

// A Check tells whether an instance works. It sets one of HTTP, TCP, Unit and Script.
type Check struct {
	// If renders as "true" when the check applies.
	If *template.Template
	// HTTP is a URL, and Contains is text that its body must hold.
	HTTP, Contains *template.Template
	// TCP is a host and port.
	TCP    *template.Template
	Unit   *template.Template
	Script *Script
	At     diag.Position
}
