package bundle

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func tarOf(t *testing.T, headers ...tar.Header) []byte {
	var out bytes.Buffer
	compressed := gzip.NewWriter(&out)
	w := tar.NewWriter(compressed)
	for _, h := range headers {
		content := ""
		if h.Typeflag == 0 {
			content, h.Size = h.Name, int64(len(h.Name))
		}
		must(t, w.WriteHeader(&h))
		_, err := w.Write([]byte(content))
		must(t, err)
	}
	must(t, w.Close(), compressed.Close())
	return out.Bytes()
}

func packTar(t *testing.T, data []byte) ([]byte, error) {
	path := filepath.Join(t.TempDir(), "program.TAR.GZ")
	must(t, os.WriteFile(path, data, 0o600))
	return Pack(path)
}

func TestATarArchiveKeepsWhatCanBeRunAndLosesClutter(t *testing.T) {
	zipped, err := packTar(t, tarOf(t,
		tar.Header{Name: "./", Typeflag: tar.TypeDir},
		tar.Header{Name: "./bin/start", Typeflag: tar.TypeSymlink, Linkname: "../run"},
		tar.Header{Name: "./run", Mode: 0o4700}, tar.Header{Name: "./è.txt", Mode: 0o600},
		tar.Header{Name: "./copy", Typeflag: tar.TypeLink, Linkname: "./è.txt"},
		tar.Header{Name: "./.git/HEAD"}, tar.Header{Name: "./._run"}))
	must(t, err)
	files, err := Unpack(zipped)
	r, unread := zip.NewReader(bytes.NewReader(zipped), int64(len(zipped)))
	must(t, err, unread)
	got := map[string]string{}
	for _, f := range r.File {
		got[f.Name] = f.Mode().String() + " " + string(files[f.Name])
	}
	want := map[string]string{"run": "-rwxr-xr-x ./run", "bin/start": "-rwxr-xr-x ./run", "è.txt": "-rw-r--r-- ./è.txt", "copy": "-rw-r--r-- ./è.txt"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestBadTarArchivesAreRefused(t *testing.T) {
	whole := tarOf(t, tar.Header{Name: "a"})
	for want, data := range map[string][]byte{
		"leads out of the archive": tarOf(t, tar.Header{Name: "a/../../b"}),
		"the link out does not":    tarOf(t, tar.Header{Name: "out", Typeflag: tar.TypeSymlink, Linkname: "/srv/a"}, tar.Header{Name: "srv/a"}),
		"the link loop does not":   tarOf(t, tar.Header{Name: "loop", Typeflag: tar.TypeSymlink, Linkname: "loop"}),
		"neither a file":           tarOf(t, tar.Header{Name: "pipe", Typeflag: tar.TypeFifo}),
		"holds no file":            tarOf(t),
		"is damaged":               whole[:len(whole)-4],
		"not a tar archive":        []byte(strings.Repeat("<html>", 200)),
	} {
		if _, err := packTar(t, data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
}

func TestAFolderSaysWhatToLeaveOut(t *testing.T) {
	kept := []string{"a/keep.log", "a/tmp", "b/build/x", "cache/.keep", "main.py"}
	folder := folderOf(t, append(kept, "x.log", "a/b/y.log", "tmp/z", "build/x", "cache/a/b", "a/b/node_modules/m", ".venv/bin/python")...)
	rules := "\ufeff# notes\r\n*.log\r\n!keep.log\r\ntmp/\r\n/build\r\ncache/**\r\n!cache/.keep\r\na/**/node_modules \r\n"
	must(t, os.WriteFile(filepath.Join(folder, ignoreFile), []byte(rules), 0o600), os.Symlink("/nowhere", filepath.Join(folder, "link.log")))
	zipped, err := Pack(folder)
	must(t, err)
	files, err := Unpack(zipped)
	must(t, err)
	if diff := cmp.Diff(kept, slices.Sorted(maps.Keys(files))); diff != "" {
		t.Error(diff)
	}
}
