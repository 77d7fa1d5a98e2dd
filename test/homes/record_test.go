package homes

import (
	"database/sql"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/report"
)

var record = flag.String("record", "", "store a home of the present format in this new `FOLDER`, such as testdata/format-2")

const typedValue = "wordpress.admin_password"

const farm = `name: farm
target: simulated
services:
  varnish: {}
  wordpress: {replicas: 2, use: {database: mariadb, files: nfs-server}, set: {title: Blog}}
  mariadb: {volume: 1GiB}
`

func TestRecordAHome(t *testing.T) {
	if *record == "" {
		t.Skip("needs -record")
	}
	must(t, os.Mkdir(*record, 0o755))
	t.Setenv("LIPARI_SIMULATED_PACE", "0.2")
	home, kept := t.TempDir(), filepath.Join(*record, "home")
	a, known := open(t, home), facts{Typed: "typed-into-a-draft", Events: map[string]int{}}
	ctx := assistant.As(t.Context(), assistant.Caller{Name: "operator", FrontEnd: "browser"})
	start := func(text string) *assistant.Run {
		d, err := a.ParseDesign("design", []byte(text))
		must(t, err)
		p, err := a.Plan(ctx, assistant.Request{Design: d})
		must(t, err)
		run, err := a.Start(ctx, p, assistant.RunOptions{})
		must(t, err)
		return run
	}

	partial, err := a.ParseDesign("design", []byte("name: drafted\ntarget: simulated\nservices: [wordpress]\n"))
	must(t, err)
	draft, err := a.NewDraft(ctx, assistant.DraftOptions{From: partial, Revisit: true, Values: map[string]string{typedValue: known.Typed}})
	must(t, err)
	draft, err = a.Answer(ctx, draft.ID, draft.Question.ID, draft.Question.Default)
	must(t, err)
	known.Draft, known.Question = draft.ID, draft.Question.ID
	_, _, err = a.CreateToken(ctx, "dashboard", report.Viewer)
	must(t, err)
	must(t, start(farm).Wait())
	known.Password, err = a.Secret(ctx, "farm", typedValue)
	must(t, err)

	// A copy that is taken in the middle of a run is what a crash would leave.
	for e, err := range a.Follow(ctx, start("name: half\ntarget: simulated\nservices: [wordpress]\n").ID, 0) {
		if must(t, err); e.Kind == report.StepWaiting && e.Title == "make wordpress-1 installed" {
			break
		}
	}
	must(t, os.CopyFS(filepath.Join(kept, "simulated"), os.DirFS(filepath.Join(home, "simulated"))))
	db, err := sql.Open("sqlite", filepath.Join(home, "lipari.db"))
	must(t, err)
	defer db.Close()
	_, err = db.Exec(`VACUUM INTO $1`, filepath.Join(kept, "lipari.db"))
	must(t, err)
	key, err := os.ReadFile(filepath.Join(home, "key.txt"))
	must(t, err)
	must(t, os.WriteFile(filepath.Join(kept, "key.txt"), key, 0o600))

	copied, err := sql.Open("sqlite", filepath.Join(kept, "lipari.db"))
	must(t, err)
	defer copied.Close()
	for run, name := range []string{"farm", "half"} {
		var count int
		must(t, copied.QueryRow(`SELECT COUNT(*) FROM events WHERE run = $1`, run+1).Scan(&count))
		known.Events[name] = count
	}
	text, err := json.MarshalIndent(known, "", "  ")
	must(t, err)
	must(t, os.WriteFile(filepath.Join(*record, "facts.json"), append(text, '\n'), 0o644))
}
