package assistant

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/lipari-deploy/lipari/internal/bundle"
	"github.com/lipari-deploy/lipari/internal/store"
)

func TestOnlyTheArchivesOfRevisionsThatCanBeGoneBackToAreKept(t *testing.T) {
	r, page := newRig(t), filepath.Join(t.TempDir(), "index.html")
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	finish := func(p *Plan, err error) {
		t.Helper()
		check(err)
		run, err := r.Start(t.Context(), p, RunOptions{})
		check(err)
		check(run.Wait())
	}
	d, err := r.ParseDesign("pages.yaml", fmt.Appendf(nil, "services: {static-site: {set: {content: %q}}}", page))
	check(err)
	var hashes []string
	for i := range 22 {
		check(os.WriteFile(page, fmt.Append(nil, i), 0o600))
		p, err := r.Plan(t.Context(), Request{Design: d, Local: true})
		finish(p, err)
		content, _ := p.values.Get("static-site.content")
		hash, _ := bundle.Hash(content.Text.Reveal())
		hashes = append(hashes, hash)
	}
	check(os.Remove(page))
	deployed, err := r.load(t.Context(), "pages")
	check(err)
	if _, err := r.storedArchive(deployed)(hashes[0]); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("reading the first archive gave %v; want it gone", err)
	}
	revisions, err := r.Revisions(t.Context(), "pages", "")
	check(err)
	oldest := revisions[len(revisions)-1].Number
	p, _, err := r.PlanReturn(t.Context(), "pages", "", oldest)
	finish(p, err)
	if oldest != 3 || p.values.Archives()[bundle.DigestPrefix+hashes[2]] == nil {
		t.Errorf("the oldest revision is %d; want 3, with its archive", oldest)
	}
}
