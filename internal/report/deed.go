package report

import (
	"cmp"
	"fmt"
	"time"
)

// A DeedKind says what was done.
type DeedKind string

// The kinds of deed, with what each has as its Subject.
const (
	StartedRun       DeedKind = "started-run"       // "removal", an Errand, or nothing
	CancelledRun     DeedKind = "cancelled-run"     // the run's id
	RevealedSecret   DeedKind = "revealed-secret"   // SERVICE.VARIABLE
	OpenedShell      DeedKind = "opened-shell"      // the machine
	ExportedAccess   DeedKind = "exported-access"   //
	DownloadedBackup DeedKind = "downloaded-backup" // its name
	BackedUpState    DeedKind = "backed-up-state"   //
	CreatedToken     DeedKind = "created-token"     // its name and role
	RevokedToken     DeedKind = "revoked-token"     // its name
)

var deedWords = map[DeedKind]string{
	CancelledRun:     "cancelled run ",
	RevealedSecret:   "revealed ",
	OpenedShell:      "opened a shell on ",
	ExportedAccess:   "exported the SSH key",
	DownloadedBackup: "downloaded ",
	BackedUpState:    "backed up Lipari's state",
	CreatedToken:     "created the token ",
	RevokedToken:     "revoked the token ",
}

// A Deed is one entry of the history. It never holds a secret.
type Deed struct {
	Time time.Time `json:"time"`
	Actor
	Kind       DeedKind `json:"kind"`
	Deployment string   `json:"deployment,omitempty"`
	Subject    string   `json:"subject,omitempty"`
	// Run and State are those of a run that was started. Run is 0 once its events are gone.
	Run   int64  `json:"run,omitempty"`
	State string `json:"state,omitempty"`
}

// What words the deed, to follow Who.
func (d Deed) What() string {
	switch {
	case d.Kind != StartedRun:
		return cmp.Or(deedWords[d.Kind], string(d.Kind)+" ") + d.Subject
	case d.Run == 0:
		return "started an earlier " + cmp.Or(d.Subject, "run")
	case d.Subject == "":
		return fmt.Sprint("started run ", d.Run)
	}
	return fmt.Sprintf("started run %d (%s)", d.Run, d.Subject)
}
