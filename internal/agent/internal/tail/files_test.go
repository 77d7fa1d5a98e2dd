package tail

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lipari-deploy/lipari/internal/agent"
)

func TestEachLineOfAFileIsGivenOnceThroughRotation(t *testing.T) {
	path := filepath.Join(t.TempDir(), "access.log")
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	add := func(path, text string) {
		file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
		must(err)
		defer file.Close()
		_, err = file.WriteString(text)
		must(err)
	}
	query := agent.LogQuery{Files: []string{filepath.Join(filepath.Dir(path), "*.log")}, Lines: 2}
	want := func(texts string) {
		t.Helper()
		logs, err := Read(t.Context(), query, strings.ToUpper)
		must(err)
		var got []string
		for _, line := range logs.Lines {
			got = append(got, line.Text)
		}
		if query.After = &logs.Next; strings.Join(got, " ") != texts {
			t.Fatalf("got %q, want %q", got, texts)
		}
	}
	add(path, "a\nb\nc\nhal")
	must(os.Symlink("/etc/passwd", filepath.Join(filepath.Dir(path), "link.log")))
	want("B C")
	want("")
	add(path, "f\nd\n")
	must(os.Rename(path, path+".1"))
	add(path, "eeeeee\n")
	want("HALF D EEEEEE")
	must(os.Remove(path + ".1"))
	add(path+".1", "eeeeee\n")
	must(os.WriteFile(path, []byte("g\n"), 0o600))
	want("G")
}

func TestALineHasTheTimeThatItStates(t *testing.T) {
	want := time.Date(2030, 3, 4, 5, 6, 7, 0, time.Local)
	for _, line := range []string{
		`10.0.0.1 - - [` + want.Format("02/Jan/2006:15:04:05 -0700") + `] "GET /"`, "[Mon Mar 04 05:06:07.000000 2030] [core:notice]",
		"2030/03/04 05:06:07 [error]", "2030-03-04 05:06:07.000 UTC [1] LOG", "1:M 04 Mar 2030 05:06:07.000 * Ready", want.Format(time.RFC3339) + " up",
		`2030-03-04 05:06:07.000 UTC [1] ERROR: no row at "2001-01-01T00:00:00Z"`, "2030/03/04 05:06:07 [error] expired on 2001-01-01 00:00:00",
	} {
		if got, _ := timeIn(line); !got.Equal(want) {
			t.Errorf("%q has the time %v", line, got)
		}
	}
}

func TestTheEndOfAnEarlierMessageKeepsItsPlace(t *testing.T) {
	path := filepath.Join(t.TempDir(), "error.log")
	want := []string{"  in main", "2001/02/03 04:05:06 [error] second", "  in serve"}
	if err := os.WriteFile(path, []byte("2001/02/03 04:05:00 [error] first\n"+strings.Join(want, "\n")+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	logs, err := Read(t.Context(), agent.LogQuery{Files: []string{path}, Lines: len(want)}, strings.Clone)
	var got []string
	for _, line := range logs.Lines {
		got = append(got, line.Text)
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q and the error %v, want %q", got, err, want)
	}
}
