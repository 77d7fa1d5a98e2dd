package intake

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/lipari-deploy/lipari/internal/knowledgebase"
)

var wantedFolder = &knowledgebase.Import{
	Folder: "content", Holds: []string{"media", "plugins", "themes"}, Except: []string{"cache"},
	Into: []knowledgebase.Share{{Part: "rest", Entry: "."}, {Part: "files", Entry: "media"}},
}

// tarred takes the names of files, "NAME->TARGET" for a symbolic link, and "NAME=>TARGET" for a hard one.
func tarred(names ...string) string {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, name := range names {
		h := &tar.Header{Name: name, Size: 1, Mode: 0o4600}
		if from, to, found := strings.Cut(name, "->"); found {
			h = &tar.Header{Name: from, Linkname: to, Typeflag: tar.TypeSymlink}
		} else if from, to, found := strings.Cut(name, "=>"); found {
			h = &tar.Header{Name: from, Linkname: to, Typeflag: tar.TypeLink}
		}
		_ = w.WriteHeader(h)
		_, _ = w.Write([]byte("x")[:h.Size])
	}
	w.Close()
	return out.String()
}

// shared lists what each part gets, but for folders.
func shared(t *testing.T, path string) (string, []string) {
	t.Helper()
	f, err := ReadFolder(t.Context(), path, wantedFolder)
	must(t, err)
	var got []string
	for part := range f.Sizes {
		var out bytes.Buffer
		must(t, f.Write(t.Context(), part, &out))
		for archive := tar.NewReader(&out); ; {
			h, err := archive.Next()
			if errors.Is(err, io.EOF) {
				break
			}
			must(t, err)
			if h.Typeflag == tar.TypeReg && h.Mode != 0o644 {
				t.Errorf("%s has the mode %o", h.Name, h.Mode)
			}
			if h.Typeflag != tar.TypeDir {
				got = append(got, strings.TrimSuffix(part+":"+h.Name+">"+h.Linkname, ">"))
			}
		}
	}
	slices.Sort(got)
	return strings.Join(got, " "), f.Warnings
}

func TestAFolderIsFoundAtAnyLevelOfAnyArchive(t *testing.T) {
	folder := t.TempDir()
	must(t, os.CopyFS(folder, fstest.MapFS{"media/é.png": {}, "plugins/a/content/b.php": {}, ".DS_Store": {}}))
	for name, path := range map[string]string{
		"folder":      folder,
		"bare":        saved(t, tarred("./media/é.png", "./plugins/a/content/b.php")),
		"named":       saved(t, gzipped(tarred("content/media/é.png", "content/plugins/a/content/b.php"))),
		"renamed":     saved(t, tarred("copy/media/é.png", "copy/plugins/a/content/b.php")),
		"whole site":  saved(t, tarred("/www/index.php", "/www/lib/plugins/c", "/www/content/media/é.png", "/www/content/plugins/a/content/b.php")),
		"Windows ZIP": saved(t, zipped(`content\`, "", `content\media\é.png`, "x", `content\plugins\a\content\b.php`, "x", "__MACOSX/content/._a", "x")),
	} {
		if got, warnings := shared(t, path); got != "files:é.png rest:plugins/a/content/b.php" || len(warnings) > 0 {
			t.Errorf("%s gives %q, with %q", name, got, warnings)
		}
	}
}

func TestOnlyLinksThatStayInsideAreKept(t *testing.T) {
	got, warnings := shared(t, saved(t, tarred("content/media/a", "content/media/b=>content/media/a", "content/media/c->a",
		"content/themes/d->/usr/share/d", "content/themes/e->../../e", "content/themes/f->../media/a", "content/cache/g", "content/cache/h")))
	want := []string{`left out, as belonging to the old host: ["cache"]`, `left out, as links that lead elsewhere: ["themes/d" "themes/e" "themes/f"]`}
	if got != "files:a files:b>a files:c>a" || !slices.Equal(warnings, want) {
		t.Errorf("got %q, with %q", got, warnings)
	}
}

func TestABadArchiveIsRefusedWithItsCause(t *testing.T) {
	packed := gzipped(tarred("media/a"))
	for content, want := range map[string]string{
		"some text":                                      "not a folder, a ZIP archive or a tar archive",
		packed[:len(packed)-3]:                           "cut short",
		tarred("media/a", "media/b")[:1536]:              "cut short",
		tarred("media/a", "media/b")[:1024]:              "cut short",
		tarred("media/../../a"):                          "leads out",
		tarred("a/b"):                                    "no folder content, nor any of media, plugins, themes",
		tarred("a/content/media/b", "c/content/media/d"): "several folders",
		tarred("content/cache/a"):                        "no file to import",
	} {
		if _, err := ReadFolder(t.Context(), saved(t, content), wantedFolder); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
}
