package bundle

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func folderOf(t *testing.T, names ...string) string {
	folder := t.TempDir()
	for _, name := range names {
		path := filepath.Join(folder, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(name), 0o600))
	}
	return folder
}

func TestTheSameContentGivesTheSameArchive(t *testing.T) {
	a, b := folderOf(t, "index.js", "lib/è.js", ".git/HEAD"), folderOf(t, "lib/è.js", "index.js", ".DS_Store")
	must(t, os.Chtimes(filepath.Join(b, "index.js"), time.Time{}, time.Unix(1, 0)))
	first, err := Pack(a)
	second, other := Pack(b)
	files, unpacked := Unpack(first)
	must(t, err, other, unpacked)
	if diff := cmp.Diff(map[string][]byte{"index.js": []byte("index.js"), "lib/è.js": []byte("lib/è.js")}, files); diff != "" || !bytes.Equal(first, second) {
		t.Errorf("the archives differ, or hold the wrong files:\n%s", diff)
	}
	zipped := filepath.Join(a, "code.ZIP")
	must(t, os.WriteFile(zipped, first, 0o600))
	if again, err := Pack(zipped); err != nil || !bytes.Equal(again, first) {
		t.Errorf("an archive is not taken as it is: %v", err)
	}
}

func TestWhatCannotBeUploadedIsRefused(t *testing.T) {
	linked, large, other := folderOf(t, "index.js"), folderOf(t, "huge"), folderOf(t, "text.zip")
	escaping, err := Single("../index.js", nil)
	must(t, err, os.Symlink(filepath.Join(other, "text.zip"), filepath.Join(linked, "link")), os.Truncate(filepath.Join(large, "huge"), MaxUnpacked+1),
		os.WriteFile(filepath.Join(other, "escaping.zip"), escaping, 0o600))
	for path, want := range map[string]string{
		linked: "the link link leads nowhere, or out of the folder", large: "larger than the limit of 250 MiB", t.TempDir(): "holds no file",
		filepath.Join(other, "text.zip"): "not a ZIP archive", filepath.Join(other, "escaping.zip"): "leads out of the archive",
		filepath.Join(other, "missing"): "no such folder or file",
	} {
		if _, err := Pack(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
}
