package report

import "time"

// A Backup is a file that holds a deployment's data, or Lipari's own state.
type Backup struct {
	// File is its path. Name is set if it lies in the home's folder of backups.
	File string `json:"file"`
	Name string `json:"name,omitempty"`
	Size int64  `json:"size,omitempty"`
	// Reason is set for one at a destination, which File then names: "scheduled", "on-request",
	// "before-change" or "before-restore". Partial means that it lacks some data, and Foreign that it
	// is of another deployment, perhaps of the same name.
	Reason  string `json:"reason,omitempty"`
	Partial bool   `json:"partial,omitempty"`
	Foreign bool   `json:"foreign,omitempty"`
	// Problem says, in a listing, why its Contents cannot be read.
	Problem  string          `json:"problem,omitempty"`
	Contents *BackupContents `json:"contents,omitempty"`
}

// BackupContents is what a backup says of itself. It is also a stored format.
type BackupContents struct {
	Version int       `json:"version"`
	Created time.Time `json:"created"`

	// These are set for a deployment's data. Design is its design file, without any secret; plans and
	// listings leave it out.
	Deployment string `json:"deployment,omitempty"`
	Simulated  bool   `json:"simulated,omitempty"`
	Design     string `json:"design,omitempty"`

	// These are set for Lipari's own state: the public half of its key, and what it knew of.
	Key         string   `json:"key,omitempty"`
	Deployments []string `json:"deployments,omitempty"`

	Parts []BackupPart `json:"parts"`
}

// A BackupPart is one stream of bytes in a backup.
type BackupPart struct {
	// Name is SERVICE.PART, or a path in the home.
	Name string `json:"name"`
	// Component is that of the service, and URL where its users reached it.
	Component string `json:"component,omitempty"`
	URL       string `json:"url,omitempty"`
	// Format says what can load it: "folder", the name of a port, or COMPONENT/PART.
	Format string `json:"format,omitempty"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}

// A RestoredState says what restoring Lipari's own state did.
type RestoredState struct {
	Home string `json:"home"`
	// KeyOnly means that the home still had its database, which was kept.
	KeyOnly bool    `json:"key_only,omitempty"`
	Backup  *Backup `json:"backup"`
}
