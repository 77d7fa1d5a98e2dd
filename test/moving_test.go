package test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"image"
	"image/png"
	"mime/multipart"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"
)

const movingMailCanary canary = "dunlin5c2v8k4hq"

const (
	movingPost    = "/first-light/"
	movingPicture = "/wp-content/uploads/2018/05/dawn.png"
	movingJobs    = "/var/lib/wordpress/wp-content/uploads/tides.log"
)

// A movingSite is a deployment that takes over the old site in testdata/moving.
type movingSite struct {
	*deployment
	state status
	site  string
	// edits are those of the example that hold so far.
	edits   []string
	picture string
	relay   movingRelay
}

// TestMovingIn follows one site through its move. Each stage builds on the one before.
func TestMovingIn(t *testing.T) {
	if os.Getenv("LIPARI_TEST_FULL") == "" {
		t.Skip("deploys a second farm; set LIPARI_TEST_FULL=1")
	}
	m := &movingSite{deployment: newDeployment(t, "moved"), relay: newMovingRelay(t)}
	m.setenv("SMTP_PASSWORD", movingMailCanary.password())
	m.redesign(t,
		"  varnish:\n", "  varnish:\n    replicas: 2\n",
		"    use: [mail]\n", "    use: [mail]\n    set: {internet_access: false}\n",
		"host: smtp.example.org", "host: smtp.test\n      authority: {file: "+m.relay.authority+"}")
	if !t.Run("a bad dump changes nothing", m.refusesBadDumps) || !t.Run("the old posts and pictures are served at the new address", m.imports) {
		return
	}
	t.Run("every cache shows an edit, and none takes a visitor's purge", m.purges)
	t.Run("a password reset arrives, but only at a relay with the right certificate", m.mails)
	t.Run("a bad snippet is refused, an edited one is drift, and a removed one goes", m.keepsSnippets)
	t.Run("a plugin from the admin pages reaches a later replica, and links follow a domain and HTTPS", m.growsAndIsRenamed)
	t.Run("jobs run once, also with the first replica lost", m.runsJobsOnce)
}

// redesign adds edits to those before, and deploys the result.
func (m *movingSite) redesign(t *testing.T, edits ...string) {
	t.Helper()
	m.edits = append(m.edits, edits...)
	m.design(t, "moved-blog.yaml", m.edits...)
	m.up(t)
	m.state = m.status(t)
	m.site = strings.TrimSuffix(m.state.Endpoints[0].URL, "/")
}

func (m *movingSite) dump(t *testing.T, edit func(string) string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/moving/dump.sql")
	must(t, err)
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	fmt.Fprint(w, "\ufeff", edit(string(text)))
	must(t, w.Close())
	path := filepath.Join(t.TempDir(), "dump.sql.gz")
	must(t, os.WriteFile(path, packed.Bytes(), 0o600))
	return "database=" + path
}

func (m *movingSite) refusesBadDumps(t *testing.T) {
	for want, edit := range map[string]func(string) string{
		"cut short":       func(dump string) string { return dump[:len(dump)/2] },
		"Duplicate entry": func(dump string) string { return strings.Replace(dump, "(2,'home'", "(1,'home'", 1) },
	} {
		if _, said, err := m.try(t, "import", m.name, "wordpress", m.dump(t, edit), "--allow-data-loss", "--yes"); err == nil || !strings.Contains(said, want) {
			t.Errorf("got %v; want %q in\n%s", err, want, tail(said))
		}
	}
	if p := newBrowser(t, m.site).get(t, "/?uncached"); p.title() != "My site" || !strings.Contains(p.body, "Hello world") || m.status(t).State != "ready" {
		t.Errorf("the site did not stay as it was, in Debian's theme:\n%s", tail(p.body))
	}
}

func (m *movingSite) imports(t *testing.T) {
	content := filepath.Join(t.TempDir(), "wp-content")
	must(t, os.CopyFS(content, os.DirFS("testdata/moving/wp-content")))
	var picture bytes.Buffer
	must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 64, 48))))
	m.picture = picture.String()
	file := filepath.Join(content, "..", movingPicture)
	must(t, os.MkdirAll(filepath.Dir(file), 0o700))
	must(t, os.WriteFile(file, picture.Bytes(), 0o600))

	m.run(t, "import", m.name, "wordpress", m.dump(t, strings.Clone), "content="+content, "--allow-data-loss", "--yes")
	m.showsOldPost(t, newBrowser(t, m.site))
	m.checkServedByAll(t, m.state, upload{movingPicture, m.picture})
	got := m.ssh(t, m.state.hosting("mariadb")[0], `mariadb -BN wordpress -e "SELECT * FROM titles; SELECT guid FROM wp_posts"`)
	if want := "First light\nhttps://old.example/blog/?p=7\n"; got != want {
		t.Errorf("the view and the guid give %q; want %q", got, want)
	}
	// Debian's theme is still there to choose, and its packages can be upgraded over the shared folder.
	newBrowser(t, m.site).get(t, "/wp-content/themes/twentytwentythree/style.css")
	m.ssh(t, m.state.hosting("wordpress")[0], "DEBIAN_FRONTEND=noninteractive apt-get install --reinstall --yes wordpress-theme-twentytwentythree")
	m.hasNothingToDo(t)
}

// showsOldPost looks for a link, a picture, and an address that a plugin keeps serialised.
func (m *movingSite) showsOldPost(t *testing.T, visitor *browser) {
	t.Helper()
	p := visitor.get(t, movingPost)
	for _, want := range []string{"<title>Harbour notes", "dawn ⛵", `href="` + m.site + `/low-water/"`, `src="` + m.site + movingPicture, `"` + m.site + `/tides/">Marées`} {
		if !strings.Contains(p.body, want) {
			t.Errorf("the old post lacks %s:\n%s", want, tail(p.body))
		}
	}
	if visitor.get(t, movingPicture).body != m.picture {
		t.Error("the picture has other bytes")
	}
}

// through returns a browser for the site that connects to an endpoint's port, whatever the site's name.
func (m *movingSite) through(t *testing.T, endpoint string, trusted *x509.CertPool) *browser {
	b := newBrowser(t, m.site)
	b.client.Transport = &http.Transport{
		TLSClientConfig: &tls.Config{RootCAs: trusted},
		DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, "127.0.0.1"+strings.TrimSuffix(endpoint[strings.LastIndex(endpoint, ":"):], "/"))
		},
	}
	return b
}

var movingForm = http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}

func (m *movingSite) signIn(t *testing.T, b *browser) *browser {
	t.Helper()
	if p := b.send(t, http.MethodPost, "/wp-login.php", movingForm.Clone(), "log=keeper&pwd=old-password"); p.status != http.StatusFound {
		t.Fatalf("the old site's user cannot sign in: status %d\n%s", p.status, tail(p.body))
	}
	return b
}

func (m *movingSite) purges(t *testing.T) {
	near, far := m.through(t, m.state.Endpoints[0].URL, nil), m.through(t, m.state.Endpoints[1].URL, nil)
	admin := m.signIn(t, newBrowser(t, m.site))
	for _, cache := range []*browser{near, far} {
		eventually(t, "the front page to be cached", func() bool { return cache.get(t, "/").header.Get("X-Cache") == "HIT" })
		for _, method := range []string{"PURGE", "BAN"} {
			if p := cache.send(t, method, "/", http.Header{"X-Content-Changed": {"yes"}}, ""); p.status != http.StatusMethodNotAllowed {
				t.Errorf("%s gives %d", method, p.status)
			}
		}
	}
	time.Sleep(2 * time.Second) // in which each cache asks the site several times
	if p := admin.get(t, "/"); !strings.Contains(p.body, "Signed in") || p.header.Get("X-Cache") != "MISS" {
		t.Error("the administrator got a cached page")
	}
	for _, cache := range []*browser{near, far} {
		if p := cache.get(t, "/"); strings.Contains(p.body, "Signed in") || p.header.Get("X-Cache") != "HIT" {
			t.Errorf("a visitor did not get the cached public page: %v", p.header)
		}
	}

	admin.change(t, "posts/7", "title", "Second thoughts")
	if !strings.Contains(near.get(t, "/").body, "Second thoughts") {
		t.Error("the cache that carried the edit does not show it")
	}
	// The page would be kept for a minute.
	var last page
	eventually(t, "the other cache to show the edit", func() bool {
		p := far.get(t, "/")
		if !strings.Contains(p.body, "Second thoughts") {
			last = p
		}
		return strings.Contains(p.body, "Second thoughts")
	})
	if age := last.header.Get("Age"); len(age) > 1 && age >= "50" {
		t.Errorf("the other cache kept the page until it ran out, at %s seconds", age)
	}
}

func (m *movingSite) keepsSnippets(t *testing.T) {
	policy := func() string { return newBrowser(t, m.site).get(t, "/").header.Get("Referrer-Policy") }
	for want, edit := range map[string][]string{
		"Message from VCC-compiler": {"resp.http.Referrer-Policy", "nonsense"},
		"undefined function defin(": {"define('WP_POST", "defin('WP_POST"},
	} {
		m.design(t, "moved-blog.yaml", append(m.edits[:len(m.edits):len(m.edits)], edit...)...)
		if _, said, err := m.try(t, "up", m.file, "--yes"); err == nil || !strings.Contains(said, want) {
			t.Errorf("got %v; want %q in\n%s", err, want, tail(said))
		}
		if s := m.status(t); s.State != "ready" || policy() != "same-origin" {
			t.Errorf("after a bad snippet the site is %s, with the policy %q: %q", s.State, policy(), s.Problems)
		}
	}

	const file = "/etc/wordpress/snippet.php"
	machine := m.state.hosting("wordpress")[1]
	m.ssh(t, machine, "echo 'broken(' >>"+file)
	if said, _, err := m.try(t, "status", m.name); err == nil || !strings.Contains(said, file) {
		t.Errorf("status gives %v, and does not name the edited file:\n%s", err, said)
	}
	m.redesign(t, "    snippets:\n      vcl: |\n        sub vcl_deliver { set resp.http.Referrer-Policy = \"same-origin\"; }\n", "")
	if got := m.ssh(t, machine, "cat "+file); got != "<?php\ndefine('WP_POST_REVISIONS', 10);\n" || policy() != "" {
		t.Errorf("the edited snippet is now %q, and the removed one gives %q", got, policy())
	}
	m.hasNothingToDo(t)
}

func (m *movingSite) installPlugin(t *testing.T) {
	admin := m.signIn(t, newBrowser(t, m.site))
	nonce := regexp.MustCompile(`name="_wpnonce" value="(\w+)"`).FindStringSubmatch(admin.get(t, "/wp-admin/plugin-install.php?tab=upload").body)
	if nonce == nil {
		t.Fatal("the admin pages offer no upload of a plugin")
	}
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	must(t, form.WriteField("_wpnonce", nonce[1]))
	file, err := form.CreateFormFile("pluginzip", "buoy.zip")
	must(t, err)
	archive := zip.NewWriter(file)
	script, err := archive.Create("buoy/buoy.php")
	must(t, err)
	fmt.Fprint(script, "<?php\n// Plugin Name: Buoy\nadd_action('wp_footer', fn() => print('Buoy afloat'));\n")
	must(t, archive.Close())
	must(t, form.Close())
	if p := admin.send(t, http.MethodPost, "/wp-admin/update.php?action=upload-plugin", http.Header{"Content-Type": {form.FormDataContentType()}}, body.String()); !strings.Contains(p.body, "installed successfully") {
		t.Fatalf("the plugin was not installed:\n%s", tail(p.body))
	}
	admin.change(t, "plugins/buoy/buoy", "status", "active")
}

func (m *movingSite) growsAndIsRenamed(t *testing.T) {
	m.installPlugin(t)
	m.redesign(t, "replicas: 2\n    use", "replicas: 3\n    use", "services:\n", "domain: harbour.localhost\nservices:\n  https: {use: {backend: varnish}}\n")
	if !strings.HasPrefix(m.site, "https://harbour.localhost:") {
		t.Fatalf("the site is at %s", m.site)
	}
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM([]byte(m.run(t, "secret", m.name, "https.authority")))
	m.showsOldPost(t, m.through(t, m.site, trusted))
	m.signIn(t, m.through(t, m.site, trusted)).get(t, "/wp-admin/edit.php")
	machines := m.state.hosting("wordpress")
	for _, machine := range machines {
		// Under any other name, WordPress would redirect.
		got := m.ssh(t, machine, `php -r 'readfile($argv[1], false, stream_context_create(["http" => ["header" => "Host: $argv[2]"]]));' `+
			"http://127.0.0.1"+movingPost+" "+strings.TrimPrefix(m.site, "https://"))
		if len(machines) != 3 || !strings.Contains(got, "Buoy afloat") || !strings.Contains(got, "Marées") {
			t.Errorf("%s, one of %q, lacks a plugin:\n%s", machine, machines, tail(got))
		}
	}
	m.hasNothingToDo(t)
}

func (m *movingSite) runsJobsOnce(t *testing.T) {
	machines := m.state.hosting("wordpress")
	first, others := machines[0], machines[1:]
	for _, machine := range machines {
		m.ssh(t, machine, "systemctl is-active wordpress-cron.timer && systemctl stop wordpress-cron.timer wordpress-cron.service")
	}
	// runs lets some replicas try at the same moment, and lists those that have run the job so far.
	runs := func(machines ...string) []string {
		var tries sync.WaitGroup
		for _, machine := range machines {
			own := deployment{name: m.name, env: m.env}
			tries.Go(func() { _, _, _ = own.try(t, "ssh", m.name, machine, "--", "systemctl start wordpress-cron.service") })
		}
		tries.Wait()
		return strings.Fields(m.ssh(t, others[0], "cat "+movingJobs))
	}
	reset := func() {
		m.ssh(t, m.state.hosting("mariadb")[0], `mariadb wordpress -e "DELETE FROM wp_options WHERE option_name IN ('lipari_cron_lease', '_transient_doing_cron')"`)
		m.ssh(t, others[0], "runuser -u www-data -- truncate --size 0 "+movingJobs)
	}
	reset()
	if ran := runs(machines...); len(ran) != 1 {
		t.Errorf("the job was run by %q; want one replica", ran)
	}
	reset()
	runs(first)
	_, _, _ = m.try(t, "ssh", m.name, first, "--", "systemctl poweroff")
	var ran []string
	eventually(t, "another replica to take the jobs over", func() bool { ran = runs(others...); return len(ran) > 1 })
	if len(ran) != 2 || ran[0] == ran[1] {
		t.Errorf("the job was run by %q; want the first replica, and then one other", ran)
	}
}
