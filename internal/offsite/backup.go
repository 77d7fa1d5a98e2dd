package offsite

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/lazy"
)

// A Reason says why a backup was taken.
type Reason string

// The reasons.
const (
	Scheduled     Reason = "scheduled"
	OnRequest     Reason = "on-request"
	BeforeChange  Reason = "before-change"
	BeforeRestore Reason = "before-restore"
)

const idTime = "20060102-150405"

var idPattern = lazy.Regexp(`^([a-z][a-z0-9-]*)-(\d{8}-\d{6})-[a-z0-9]{4}$`)

// NewID names a backup that begins now.
func NewID(deployment string, now time.Time) string {
	return deployment + "-" + now.UTC().Format(idTime) + "-" + strings.ToLower(rand.Text()[:4])
}

// IsID reports whether a name has the form of a backup's.
func IsID(name string) bool { return idPattern().MatchString(name) }

// A Backup is what the tags of a set of snapshots say of it.
type Backup struct {
	ID         string    `json:"id"`
	Deployment string    `json:"deployment"`
	Origin     string    `json:"origin"`
	Began      time.Time `json:"began"`

	// These are of its furthest receipt, and empty if it has none.
	Receipt string    `json:"receipt"`
	Reason  Reason    `json:"reason"`
	Written time.Time `json:"written"`
	Size    int64     `json:"size"`
	// Complete marks one that has all its parts, and Partial one that was finished without some.
	Complete bool `json:"complete,omitempty"`
	Partial  bool `json:"partial,omitempty"`

	done            int
	layout          string
	receipts, parts []string
}

func (b *Backup) finished() bool { return b.Complete || b.Partial }

// Contents is the file in a receipt. It is a stored format.
type Contents struct {
	Version    int       `json:"version"`
	ID         string    `json:"id"`
	Deployment string    `json:"deployment"`
	Created    time.Time `json:"created"`
	Parts      []Saved   `json:"parts"`
	// Omitted names the parts that could not be saved.
	Omitted []string `json:"omitted,omitempty"`
}

// A Saved part is the one file of its Snapshot, which is empty if the part is.
type Saved struct {
	Label
	Snapshot string `json:"snapshot,omitempty"`
	Size     int64  `json:"size"`
	SHA256   string `json:"sha256"`
}

const (
	contentsVersion = 1
	contentsFile    = "backup.json"
	ownTag          = "lipari"
)

type snapshot struct {
	ID   string    `json:"id"`
	Time time.Time `json:"time"`
	Tags []string  `json:"tags"`
}

// backups lists all in the repository, finished or not, newest first.
func (r *restic) backups(ctx context.Context) ([]*Backup, error) {
	snapshots, err := askJSON[[]snapshot](ctx, r, "snapshots", "--json", "--tag", ownTag)
	return gather(snapshots), r.diagnose(err)
}

func gather(snapshots []snapshot) []*Backup {
	var all []*Backup
	byID := map[string]*Backup{}
	for _, s := range snapshots {
		tags := map[string]string{}
		for _, tag := range s.Tags {
			name, value, _ := strings.Cut(tag, "=")
			tags[name] = value
		}
		b := byID[tags["backup"]]
		if b == nil {
			if b = named(tags["backup"]); b == nil {
				continue
			}
			b.Origin, byID[b.ID], all = tags["origin"], b, append(all, b)
		}
		done, err := strconv.Atoi(tags["done"])
		if err != nil {
			b.parts = append(b.parts, s.ID)
			continue
		}
		b.receipts = append(b.receipts, s.ID)
		if b.Receipt == "" || done > b.done {
			b.Receipt, b.Written, b.done, b.layout, b.Reason = s.ID, s.Time, done, tags["layout"], Reason(tags["reason"])
			b.Size, _ = strconv.ParseInt(tags["size"], 10, 64)
			b.Complete, b.Partial = slices.Contains(s.Tags, "complete"), slices.Contains(s.Tags, "partial")
		}
	}
	slices.SortFunc(all, func(a, b *Backup) int { return cmp.Or(b.Began.Compare(a.Began), b.Written.Compare(a.Written)) })
	return all
}

// named returns what an ID says, or nil if it is none.
func named(id string) *Backup {
	match := idPattern().FindStringSubmatch(id)
	if match == nil {
		return nil
	}
	began, err := time.Parse(idTime, match[2])
	if err != nil {
		return nil
	}
	return &Backup{ID: id, Deployment: match[1], Began: began}
}

// own leaves out the backups of other deployments, and any that a wrong clock put in the future,
// which would else pass for the newest until its day came.
func (s Source) own(all []*Backup, now time.Time) []*Backup {
	return slices.DeleteFunc(slices.Clone(all), func(b *Backup) bool { return b.Origin != s.Origin || b.Began.After(now.Add(time.Hour)) })
}

func newest(backups []*Backup, wanted func(*Backup) bool) *Backup {
	if i := slices.IndexFunc(backups, wanted); i >= 0 {
		return backups[i]
	}
	return nil
}

func isComplete(b *Backup) bool { return b.Complete }

func (r *restic) contents(ctx context.Context, receipt string) (Contents, error) {
	c, err := askJSON[Contents](ctx, r, "dump", receipt, "/"+contentsFile)
	if err == nil && c.Version > contentsVersion {
		err = fmt.Errorf("%s is of version %d, and this Lipari reads version %d", c.ID, c.Version, contentsVersion)
	}
	return c, err
}
