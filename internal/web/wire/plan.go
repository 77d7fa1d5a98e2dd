package wire

import (
	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/report"
)

// A PlanRequest is a design, with all that shapes its plan.
type PlanRequest struct {
	Design string `json:"design,omitempty"`
	// File is what messages call the design, and what names one that has no name. It is never opened.
	File string `json:"file,omitempty"`
	// Target is a kind to use in place of the design's.
	Target string `json:"target,omitempty"`
	// Set gives values by SERVICE.VARIABLE.
	Set         map[string]string  `json:"set,omitempty"`
	Enclosures  *design.Enclosures `json:"enclosures,omitempty"`
	Translation *Translation       `json:"translation,omitempty"`
	PlanOptions
}

// PlanOptions are the flags of "lipari plan" that apply to a draft as well.
type PlanOptions struct {
	Rotate           []string `json:"rotate,omitempty"`
	Repack           bool     `json:"repack,omitempty"`
	UpdateComponents bool     `json:"update_components,omitempty"`
	Why              bool     `json:"why,omitempty"`
	NoBackup         bool     `json:"no_backup,omitempty"`
	// TimeLimit is such as "30s".
	TimeLimit string `json:"time_limit,omitempty"`
}

// A Translation is the design.Bundle of a TOSCA template, less every way to name a file of the server's.
type Translation struct {
	Components map[string][]byte `json:"components,omitempty"`
	Archives   map[string][]byte `json:"archives,omitempty"`
	Notes      diag.List         `json:"notes,omitempty"`
	Obstacles  diag.List         `json:"obstacles,omitempty"`
	// Template is the original, if it has inputs.
	Template []byte `json:"template,omitempty"`
}

// A PlanReply is a plan, with what a front end needs besides.
type PlanReply struct {
	report.Plan
	// Missing must be given under "set" before the plan can run.
	Missing []design.Question `json:"missing,omitempty"`
	// Revision is the one that a rollback goes back to.
	Revision int `json:"revision,omitempty"`
}

// RunOptions say how to run a plan.
type RunOptions struct {
	AllowDataLoss bool   `json:"allow_data_loss,omitempty"`
	ForceRemoval  bool   `json:"force_removal,omitempty"`
	NoRollback    bool   `json:"no_rollback,omitempty"`
	Parallel      uint16 `json:"parallel,omitempty"`
}

// A RunRequest runs a draft or a design, if its plan is still the one that was reviewed.
type RunRequest struct {
	Draft string `json:"draft,omitempty"`
	PlanRequest
	Reviewed string `json:"reviewed"`
	RunOptions
}

// The values of Chore.Do, besides the assistant's.
const (
	DoRollback = "rollback" // go back to earlier values, of one Service if it is named
	DoDown     = "down"     // remove the deployment
)

// A Chore is work on a deployment, with the flags of the command that does the same.
type Chore struct {
	assistant.Chore
	// Reboot is for an upgrade, To for a rollback, Now for a backup and Services for a restore.
	Reboot   bool              `json:"reboot,omitempty"`
	To       int               `json:"to,omitempty"`
	Now      bool              `json:"now,omitempty"`
	Services map[string]string `json:"services,omitempty"`
	NoBackup bool              `json:"no_backup,omitempty"`
}

// A ChoreRequest runs a chore, if its plan is still the one that was reviewed.
type ChoreRequest struct {
	Chore
	Reviewed string `json:"reviewed"`
	RunOptions
}
