// Package offsite is the part of lipari-agent that sends backups to a restic repository and fetches
// them, and the formats in which the controller tells it what to do.
//
// Each part of a backup is one snapshot. It counts only once a receipt names it: a further snapshot,
// written after the part's script has succeeded, that lists the parts so far with their checksums.
// Machines cannot reach each other, so receipts are also how one tells the next to go on.
package offsite

import (
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/retention"
)

// Where a machine keeps its schedule, and the units that follow it.
const (
	ScheduleFile = "/etc/lipari-backup.json"
	StateFolder  = "/var/lib/lipari-backup"
	CacheFolder  = "/var/cache/lipari-backup"
	Timer        = "lipari-backup.timer"
	Service      = "lipari-backup.service"
)

// A Source is a deployment, and the repository for its backups.
type Source struct {
	Repository Repository `json:"repository"`
	// Deployment is its name. Origin tells it from any other that has had the name.
	Deployment string `json:"deployment"`
	Origin     string `json:"origin"`
}

// A Schedule is what one machine does unasked.
type Schedule struct {
	Source
	// Every is the time between backups, and Time a time of day at which one is due.
	Every time.Duration    `json:"every"`
	Time  time.Duration    `json:"time"`
	Keep  retention.Policy `json:"keep"`
	// Parts lists all of the deployment's, in the order in which they are saved.
	Parts []Part `json:"parts"`
	// Reports marks the one machine whose reading gives the age of the last backup.
	Reports bool `json:"reports,omitempty"`
	// Secrets are hidden in what it logs and remembers.
	Secrets []string `json:"secrets,omitempty"`
}

// A Part is some data to save or to load.
type Part struct {
	Label
	// From names the instance that is first in line to save it.
	From string `json:"from,omitempty"`
	// Script saves or loads it, and is nil if this machine cannot.
	Script *agent.Script `json:"script,omitempty"`
	// Rank counts the machines that are before this one in line.
	Rank int `json:"rank,omitempty"`
	// Optional lets a backup go on without it.
	Optional bool `json:"optional,omitempty"`
}

// A Label says what a part is, as in report.BackupPart.
type Label struct {
	Name      string `json:"name"`
	Component string `json:"component,omitempty"`
	URL       string `json:"url,omitempty"`
	Format    string `json:"format,omitempty"`
}

// layout is the same for two schedules only if each can go on with a backup that the other began.
func (s *Schedule) layout() string {
	hash := sha256.New()
	for _, part := range s.Parts {
		fmt.Fprintln(hash, part.Name, part.Format, part.From)
	}
	return fmt.Sprintf("%.4x", hash.Sum(nil))
}

// due returns the last time at which a backup fell due. Weeks start on Sunday.
func (s *Schedule) due(now time.Time) time.Time {
	first := time.Date(2023, time.January, 1, 0, 0, 0, 0, time.UTC).Add(s.Time)
	return first.Add(now.Sub(first).Truncate(s.Every))
}

// An Errand is what the controller asks of a machine. Exactly one field besides Source is set.
type Errand struct {
	Source
	Save *Saving `json:"save,omitempty"`
	// List prints the finished backups, and Describe the Contents under a receipt, as JSON.
	List     bool   `json:"list,omitempty"`
	Describe string `json:"describe,omitempty"`
	// Verify reads parts against their checksums.
	Verify []Saved  `json:"verify,omitempty"`
	Load   *Loading `json:"load,omitempty"`
	// Hold makes the schedule begin nothing before then, and go on with nothing that began before.
	Hold time.Time `json:"hold,omitzero"`
}

// A Saving adds parts to a backup.
type Saving struct {
	ID     string `json:"id"`
	Reason Reason `json:"reason"`
	Parts  []Part `json:"parts"`
	// First begins the backup, without the Omitted parts, and Last finishes it.
	First   bool     `json:"first,omitempty"`
	Last    bool     `json:"last,omitempty"`
	Omitted []string `json:"omitted,omitempty"`
}

// A Loading gives a part to the script that loads it.
type Loading struct {
	Part   Saved        `json:"part"`
	Script agent.Script `json:"script"`
}
