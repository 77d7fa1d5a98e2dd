package aws

import (
	"context"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/lipari-deploy/lipari/internal/provider/internal/statefile"
)

// A journal notes what was asked of EC2 in the last few minutes. Listings lag behind creation, and
// only these notes tell "not visible yet" from "not there". They are also kept in a folder, if there
// is one, for the process that follows a killed one.
type journal struct {
	folder string
	mu     sync.Mutex
	// unsaved holds the notes that could not be written, by topic.
	unsaved map[topic]map[string]note
}

// A topic is one kind of resource in one deployment.
type topic struct {
	deployment, kind string
}

// A note says that a listing should show a resource, unless its time has passed.
type note struct {
	// Mark tells the resource from earlier ones of its name.
	Mark  string    `json:"mark"`
	Until time.Time `json:"until"`
}

func (j *journal) expect(about topic, name, mark string, within time.Duration) {
	j.change(about, func(notes map[string]note) { notes[name] = note{Mark: mark, Until: time.Now().Add(within)} })
}

func (j *journal) forget(about topic, name string) {
	j.change(about, func(notes map[string]note) { delete(notes, name) })
}

func (j *journal) notes(about topic) map[string]note {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.load(about)
}

func (j *journal) change(about topic, edit func(map[string]note)) {
	j.mu.Lock()
	defer j.mu.Unlock()
	notes := j.load(about)
	edit(notes)
	if j.folder != "" && j.save(about, notes) == nil {
		delete(j.unsaved, about)
		return
	}
	if j.unsaved == nil {
		j.unsaved = map[topic]map[string]note{}
	}
	j.unsaved[about] = notes
}

func (j *journal) load(about topic) map[string]note {
	notes, inMemory := j.unsaved[about]
	if !inMemory && j.folder != "" {
		notes, _ = statefile.Read[map[string]note](j.path(about))
	}
	current := map[string]note{}
	for name, note := range notes {
		if left := time.Until(note.Until); left > 0 && left <= visibleWithin {
			current[name] = note
		}
	}
	return current
}

func (j *journal) save(about topic, notes map[string]note) error {
	if len(notes) == 0 {
		return os.RemoveAll(j.path(about))
	}
	return statefile.Write(j.path(about), notes)
}

func (j *journal) path(about topic) string {
	return filepath.Join(j.folder, url.PathEscape(about.deployment+"-"+about.kind)+".json")
}

// catchUp repeats a listing until it has the mark of every note, or only that of the given name.
func (j *journal) catchUp(ctx context.Context, about topic, only string, waiting func(string), list func() (marks []string, err error)) error {
	return poll(ctx, 2*visibleWithin, waiting, func() (string, error) {
		marks, err := list()
		if err != nil {
			return "", err
		}
		notes := j.notes(about)
		for _, name := range slices.Sorted(maps.Keys(notes)) {
			if (only == "" || only == name) && !slices.Contains(marks, notes[name].Mark) {
				return "EC2 to list the new " + about.kind + " " + name, nil
			}
		}
		return "", nil
	})
}
