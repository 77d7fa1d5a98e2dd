package assistant

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/diag"
)

func TestASecretIsInNoPlanEventStatusOrStoredFile(t *testing.T) {
	const canary = `ca'na"ry$\;é`
	t.Setenv("TOKEN", canary)
	r := newRig(t)
	plan := r.up("services: {app: {set: {token: {env: TOKEN}}}}")
	status := r.wantState("ready")
	events := r.events()
	told, err := json.Marshal([]any{plan, status, events})
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Contains(told, []byte("TOKEN=")) || bytes.Contains(told, []byte("ca'na")) || strings.Contains(fmt.Sprintf("%+v", r.plan("services: {app: {}}").values), "ca'na") {
		t.Errorf("the secret shows, or the script's output does not")
	}
	err = filepath.WalkDir(r.home, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		if bytes.Contains(content, []byte("ca'na")) {
			t.Errorf("%s holds the secret", path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	if got, err := r.Secret(t.Context(), "site", "app.token"); got != canary {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestADesignFromElsewhereCannotReadThisHost(t *testing.T) {
	t.Setenv("TOKEN", "a value")
	for _, source := range []string{"{env: TOKEN}", "{file: testdata/catalog/app/app.conf}"} {
		_, err := newRig(t).Plan(t.Context(), Request{Design: parse(t, "services: {app: {set: {token: "+source+"}}}")})
		if !errors.As(err, new(diag.List)) || !strings.Contains(err.Error(), "cannot read its environment or files") {
			t.Errorf("%s: got %v", source, err)
		}
	}
}

func TestPlanningCreatesNoHome(t *testing.T) {
	onlyAlone(t)
	r := newRig(t)
	r.plan(ringSite(2, 3))
	if _, err := os.Stat(r.home); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestASecretOutputStaysHiddenInLaterRuns(t *testing.T) {
	r := newRig(t)
	r.up("services: {vault: {}}")
	r.up("services: {vault: {set: {label: b}}}")
	if told := fmt.Sprint(r.events()); !strings.Contains(told, "TOKEN=") || strings.Contains(told, "made-on-the-machine") {
		t.Error(told)
	}
}
