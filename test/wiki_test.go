package test

import (
	"bytes"
	"encoding/json"
	"image"
	"image/png"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A wikiVisitor uses MediaWiki's API, as its editors do.
type wikiVisitor struct{ *browser }

// A wikiAnswer holds the fields of the API that the tests read.
type wikiAnswer struct {
	Error       struct{ Code, Info string }
	Clientlogin struct{ Status string }
	Query       struct {
		Tokens     map[string]string
		Statistics struct{ Jobs int }
	}
	Upload       struct{ Imageinfo struct{ URL string } }
	Visualeditor struct{ Content string }
}

// ask posts the names and values of its fields. One named "file" is sent as a file.
func (w wikiVisitor) ask(t *testing.T, fields ...string) (a wikiAnswer) {
	t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for fields = append(fields, "format", "json"); len(fields) > 0; fields = fields[2:] {
		if fields[0] != "file" {
			must(t, form.WriteField(fields[0], fields[1]))
			continue
		}
		part, err := form.CreateFormFile("file", "file")
		must(t, err)
		_, err = part.Write([]byte(fields[1]))
		must(t, err)
	}
	must(t, form.Close())
	p := w.send(t, http.MethodPost, "/api.php", http.Header{"Content-Type": {form.FormDataContentType()}}, body.String())
	if err := json.Unmarshal([]byte(p.body), &a); err != nil {
		t.Fatalf("the API answered with status %d\n%s", p.status, tail(p.body))
	}
	return a
}

func (w wikiVisitor) token(t *testing.T, kind string) string {
	t.Helper()
	return w.ask(t, "action", "query", "meta", "tokens", "type", kind).Query.Tokens[kind+"token"]
}

func (w wikiVisitor) edit(t *testing.T, title, text string) (refusal string) {
	t.Helper()
	return w.ask(t, "action", "edit", "title", title, "text", text, "token", w.token(t, "csrf")).Error.Code
}

// picture uploads one that is larger than PHP takes by default.
func (w wikiVisitor) picture(t *testing.T, name string) upload {
	t.Helper()
	var content bytes.Buffer
	must(t, (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&content, image.NewRGBA(image.Rect(0, 0, 1000, 800+len(name)))))
	a := w.ask(t, "action", "upload", "filename", name, "file", content.String(), "token", w.token(t, "csrf"))
	path, ok := strings.CutPrefix(a.Upload.Imageinfo.URL, w.site)
	if !ok {
		t.Fatalf("the upload is at %q, outside %s: %v", a.Upload.Imageinfo.URL, w.site, a.Error)
	}
	return upload{path, content.String()}
}

func wikiAdmin(t *testing.T, d *deployment, site string) wikiVisitor {
	t.Helper()
	w, password := wikiVisitor{newBrowser(t, site)}, strings.TrimSuffix(d.run(t, "secret", d.name, "mediawiki.admin_password"), "\n")
	a := w.ask(t, "action", "clientlogin", "username", "Admin", "password", password, "loginreturnurl", site, "logintoken", w.token(t, "login"))
	if a.Clientlogin.Status != "PASS" {
		t.Fatalf("signing in gave %+v", a)
	}
	return w
}

// work edits a page with a picture, opens it in the visual editor, and waits for the jobs.
func (w wikiVisitor) work(t *testing.T, title, picture string) upload {
	t.Helper()
	sent := w.picture(t, picture)
	if refusal := w.edit(t, title, "Hello {{#expr: 6*7}} [[File:"+picture+"|100px]]"); refusal != "" {
		t.Fatalf("the edit was refused: %s", refusal)
	}
	body := w.get(t, "/wiki/"+strings.ReplaceAll(url.PathEscape(title), "%2F", "/")).body
	if !strings.Contains(body, "Hello 42") || !strings.Contains(body, "100px-"+picture) || w.get(t, sent.path).body != sent.content {
		t.Errorf("the page or its picture is wrong:\n%s", tail(body))
	}
	if a := w.ask(t, "action", "visualeditor", "paction", "parse", "page", title); !strings.Contains(a.Visualeditor.Content, "Hello") {
		t.Errorf("the visual editor got %+v", a)
	}
	eventually(t, "the jobs", func() bool {
		return w.ask(t, "action", "query", "meta", "siteinfo", "siprop", "statistics").Query.Statistics.Jobs == 0
	})
	return sent
}

func TestWikiMovesFromApacheToReplicasOnNginx(t *testing.T) {
	if os.Getenv("LIPARI_TEST_FULL") == "" {
		t.Skip("runs in make test-full")
	}
	small, backup := newDeployment(t, "wiki"), filepath.Join(t.TempDir(), "wiki.zip.age")
	var first upload
	_ = t.Run("its name alone gives a wiki", func(t *testing.T) { first = wikiStarts(t, small, backup) }) &&
		t.Run("its backup goes into a private one on Galera and Debian 13", func(t *testing.T) { wikiMoves(t, small, backup, first) })
}

func wikiStarts(t *testing.T, small *deployment, backup string) upload {
	must(t, os.WriteFile(small.file, []byte("name: wiki\nservices: {mediawiki: {}}\n"), 0o600))
	small.up(t)
	site := small.status(t).url(t, "mediawiki")
	first := wikiAdmin(t, small, site).work(t, "Café/Notes.php", "First.png")
	stranger := wikiVisitor{newBrowser(t, site)}
	stranger.get(t, first.path)
	if refusal := stranger.edit(t, "Spam", "spam"); refusal != "permissiondenied" {
		t.Errorf("a stranger's edit gave %q", refusal)
	}
	for _, path := range []string{"/mw-config/index.php", "/mediawiki/mw-config/index.php"} {
		if p := stranger.send(t, http.MethodGet, path, nil, ""); strings.Contains(p.body, "installation") {
			t.Errorf("%s shows the installer", path)
		}
	}
	small.hasNothingToDo(t)
	small.run(t, "backup", small.name, "--output", backup)
	small.down(t)
	return first
}

func wikiMoves(t *testing.T, small *deployment, backup string, first upload) {
	large := newDeployment(t, "team")
	must(t, os.WriteFile(large.file, []byte(`name: team
services:
  varnish: {use: {backend: mediawiki}}
  mediawiki:
    system: debian-13
    replicas: 2
    use: {web: nginx, database: galera, cache: memcached}
    set: {access: private, title: "Ann's $wiki: <b>"}
`), 0o600))
	large.up(t)
	large.run(t, "restore", large.name, backup, "--key", filepath.Join(small.home, "key.txt"), "--allow-data-loss", "--yes")
	site := large.status(t).url(t, "varnish")
	admin := wikiAdmin(t, large, site)
	second := admin.work(t, "Other/Notes.php", "Second.png")
	for range 2 { // the replicas take turns
		if admin.get(t, first.path).body != first.content {
			t.Error("the restored picture differs")
		}
	}
	for range 2 {
		admin.get(t, second.path)
	}
	if title := admin.get(t, "/wiki/Caf%C3%A9/Notes.php").title(); title != "Café/Notes.php - Ann's $wiki: <b>" {
		t.Errorf("the title is %q", title)
	}
	if p := newBrowser(t, site).send(t, http.MethodGet, first.path, nil, ""); p.status != http.StatusForbidden {
		t.Errorf("a stranger got status %d for a picture of a private wiki", p.status)
	}
	if state := large.ssh(t, "mediawiki-2", "systemctl is-active mediawiki-jobrunner || true"); state != "inactive\n" {
		t.Errorf("the second replica's job runner is %s", state)
	}
}
