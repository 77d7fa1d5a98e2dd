package knowledgebase

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// fakeSystemctl logs the text that each restart finds, and fails on one that holds "fatal".
const fakeSystemctl = `#!/bin/sh
case $1 in
restart | reload-or-restart) printf '[%s]' "$(cat "$FILE" 2>/dev/null)" >>"$FILE.log"; ! grep -qs fatal "$FILE" ;;
esac
`

func TestASnippetStaysOnlyIfItsServiceTakesIt(t *testing.T) {
	folder := t.TempDir()
	file := filepath.Join(folder, "own.conf")
	for name, text := range map[string]string{"systemctl": fakeSystemctl, "journalctl": "#!/bin/sh\necho it would not start"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for _, step := range []struct{ edit, do, text, refusal, holds, restarts string }{
		{do: "place", text: "one", holds: "one", restarts: "[one]"},
		{do: "place", text: "one", holds: "one"},
		{do: "place", text: "alone", refusal: file + ":alone", holds: "one"},
		{do: "place", text: "wrong", refusal: "wrong\n", holds: "one"},
		{do: "place", text: "one", holds: "one"},
		{do: "place", text: "fatal", refusal: "it would not start", holds: "one", restarts: "[fatal][one]"},
		{edit: "edited", do: "mend", holds: "one"},
		{do: "place", text: "one", holds: "one", restarts: "[one]"},
		{do: "place", restarts: "[]"},
		{do: "place", text: "wrong", refusal: "wrong\n"},
		{do: "place"},
	} {
		_ = os.Remove(file + ".log")
		if step.edit != "" {
			_ = os.WriteFile(file, []byte(step.edit), 0o600)
		}
		script := exec.Command("sh", "-c", snippetScript)
		script.Stdin = strings.NewReader(step.text)
		script.Env = []string{
			"PATH=" + folder + ":" + os.Getenv("PATH"), "LIPARI_SNIPPETS=" + filepath.Join(folder, "store"), "DO=" + step.do, "KIND=own", "FILE=" + file,
			"GROUP=", "RELOAD=", "RESTART=unit", `CHECK_FILE=! grep -H alone "$1"`, `CHECK=! grep wrong "$FILE"`,
		}
		said, err := script.CombinedOutput()
		holds, _ := os.ReadFile(file)
		restarts, _ := os.ReadFile(file + ".log")
		if (err != nil) != (step.refusal != "") || !strings.Contains(string(said), step.refusal) || string(holds) != step.holds || string(restarts) != step.restarts {
			t.Fatalf("%+v: %v, said %q, left %q, restarted with %q", step, err, said, holds, restarts)
		}
	}
}
