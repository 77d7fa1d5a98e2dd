package statefile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestAFileIsReplacedWholeAndNothingIsLeftBesideIt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "folder", "note.json")
	if _, err := Read[[]int](path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
	if err := errors.Join(Write(path, []int{1, 2, 3}), Write(path, []int{4})); err != nil {
		t.Fatal(err)
	}
	got, err := Read[[]int](path)
	if entries, _ := os.ReadDir(filepath.Dir(path)); err != nil || len(got) != 1 || got[0] != 4 || len(entries) != 1 {
		t.Errorf("read %v with the error %v, among %v", got, err, entries)
	}
}
