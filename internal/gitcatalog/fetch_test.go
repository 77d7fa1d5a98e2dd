package gitcatalog

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// commit writes one file into a repository, and returns the commit.
func commit(t *testing.T, repository, content string) string {
	t.Helper()
	command := exec.Command("sh", "-c", `git init -q && mkdir -p parts && printf %s "$1" >parts/file && ln -sf /etc/hostname link &&
		git add . && git -c user.name=test -c user.email=test@example.invalid commit -qm change && git rev-parse HEAD`, "sh", content)
	command.Dir = repository
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(output))
}

func TestThePinnedCommitIsFetchedOnce(t *testing.T) {
	repository, cache := t.TempDir(), t.TempDir()
	pinned := commit(t, repository, "first")
	commit(t, repository, "second")
	source, err := Parse("file://" + repository + "#" + pinned + ":parts")
	if err != nil {
		t.Fatal(err)
	}
	for range 2 {
		folder, err := source.Fetch(t.Context(), cache)
		if err != nil {
			t.Fatal(err)
		}
		if content, _ := os.ReadFile(filepath.Join(folder, "file")); string(content) != "first" {
			t.Errorf("the file holds %q", content)
		}
		if info, err := os.Lstat(filepath.Join(folder, "..", "link")); err != nil || !info.Mode().IsRegular() {
			t.Errorf("the link is still one: %v", err)
		}
		os.RemoveAll(repository)
	}
}

func TestWhatIsNotPinnedOrNotThereIsRefused(t *testing.T) {
	repository, unknown := t.TempDir(), strings.Repeat("a", 40)
	commit(t, repository, "first")
	for text, want := range map[string]string{
		"https://ann:sesame@example.invalid/parts.git":  "https://example.invalid/parts.git must be pinned",
		"git@example.invalid:parts.git#main":            "must be pinned",
		"file://" + repository + "#" + unknown + ":../": "leads out of",
		"file://" + repository + "#" + unknown:          "has no commit",
		"file://" + repository + "/none#" + unknown:     "does not appear to be a git repository",
	} {
		source, err := Parse(text)
		if err == nil {
			_, err = source.Fetch(t.Context(), t.TempDir())
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
	if source, err := Parse("components/#1"); source != nil || err != nil {
		t.Errorf("a folder was read as %v, %v", source, err)
	}
}
