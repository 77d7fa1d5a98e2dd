package test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A writing is a page that links to an upload.
type writing struct {
	text string
	file upload
}

const (
	pageRoute, pagePath = "pages/2", "/sample-page/"
	pluginFile          = "/var/lib/wordpress/wp-content/plugins/own.php"
)

func write(t *testing.T, site, password, name string) writing {
	t.Helper()
	admin := signedIn(t, site, password)
	w := writing{text: "Ünïcode 🦜 " + name, file: admin.upload(t, name)}
	admin.change(t, pageRoute, "content", `<a href="`+site+w.file.path+`">`+w.text+`</a>`)
	return w
}

// shownAt checks, as a visitor, that a site has the writing under its own address.
func (w writing) shownAt(t *testing.T, site string) {
	t.Helper()
	visitor := newBrowser(t, site)
	if body := visitor.get(t, pagePath).body; !strings.Contains(body, `<a href="`+site+w.file.path+`">`+w.text) {
		t.Errorf("%s does not link to %s under its own address:\n%s", site, w.file.path, tail(body))
	}
	if visitor.get(t, w.file.path).body != w.file.content {
		t.Errorf("%s serves other bytes than were uploaded", site)
	}
}

func (d *deployment) backUp(t *testing.T) string {
	t.Helper()
	return strings.TrimSpace(d.run(t, "backup", d.name))
}

func (d *deployment) restore(t *testing.T, from *deployment, file string) {
	t.Helper()
	d.run(t, "restore", d.name, file, "--key", filepath.Join(from.home, "key.txt"), "--allow-data-loss", "--yes")
	if s := d.status(t); s.State != "ready" {
		t.Errorf("after the restore, %s is %s: %q", d.name, s.State, s.Problems)
	}
}

func (f farm) backsUp(t *testing.T) {
	kept := write(t, f.site, adminCanary.password(), "kept")
	file := f.backUp(t)

	lost := write(t, f.site, adminCanary.password(), "lost")
	f.run(t, "run", f.name, "varnish", "purge")
	lost.shownAt(t, f.site) // which puts it in the cache
	f.restore(t, f.deployment, file)
	kept.shownAt(t, f.site)
	f.checkServedByAll(t, f.state, kept.file)
	for _, machine := range f.state.hosting("wordpress") {
		f.ssh(t, machine, "test ! -e /var/lib/wordpress"+lost.file.path)
	}
	t.Run("into a fresh deployment of another shape, and back", func(t *testing.T) { f.moves(t, kept, file) })
}

func (f farm) moves(t *testing.T, kept writing, file string) {
	if os.Getenv("LIPARI_TEST_FULL") == "" {
		t.Skip("deploys a second site; set LIPARI_TEST_FULL=1")
	}
	b := newDeployment(t, "blog")
	b.design(t, "blog.yaml", "title: My blog", "title: "+farmTitle+"\n      internet_access: false")
	b.up(t)
	b.restore(t, f.deployment, file)
	site := b.status(t).url(t, "wordpress")
	kept.shownAt(t, site)
	b.hasNothingToDo(t)

	// The administrator's password is the one that this deployment generated.
	moved := write(t, site, strings.TrimSpace(b.run(t, "secret", b.name, "wordpress.admin_password")), "moved")
	b.ssh(t, "m1", "runuser -u www-data -- touch "+pluginFile)
	b.ssh(t, "m1", `mariadb wordpress -e "INSERT INTO wp_options (option_name, option_value) VALUES ('logo', CONCAT('a:1:{i:0;s:', LENGTH('`+site+`/a'), ':\"`+site+`/a\";}'))"`)
	b.ssh(t, "m1", `mariadb wordpress -e "CREATE VIEW titles AS SELECT post_title FROM wp_posts; CREATE PROCEDURE nothing() SELECT 1;
		CREATE TRIGGER noted BEFORE INSERT ON wp_links FOR EACH ROW SET @noted = 1"`)
	f.restore(t, b, b.backUp(t))
	moved.shownAt(t, f.site)
	f.checkServedByAll(t, f.state, moved.file)
	signedIn(t, f.site, adminCanary.password())
	for _, machine := range f.state.hosting("wordpress") {
		f.ssh(t, machine, "test -e "+pluginFile)
	}
	for _, machine := range f.state.hosting("galera") {
		f.ssh(t, machine, `mariadb -BN wordpress -e "SELECT * FROM titles; CALL nothing(); SHOW TRIGGERS" | grep wordpress@`)
		if got := f.ssh(t, machine, `mariadb -BN wordpress -e "SELECT option_value FROM wp_options WHERE option_name = 'logo'"`); !strings.Contains(got, f.site+"/a") {
			t.Errorf("%s holds the option %q", machine, got)
		}
	}
}
