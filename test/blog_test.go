package test

import (
	"os"
	"strings"
	"testing"
)

// TestBlogChangesAndGrows follows one site through its life. Each stage builds on the one before.
func TestBlogChangesAndGrows(t *testing.T) {
	if os.Getenv("LIPARI_TEST_FULL") == "" {
		t.Skip("deploys a second farm; set LIPARI_TEST_FULL=1")
	}
	b := &blog{deployment: newDeployment(t, "blog")}
	_ = t.Run("one machine serves a site with a generated password", b.starts) &&
		t.Run("changes made in WordPress outlast an unrelated change", b.keepsEdits) &&
		t.Run("a new title and password in the design take effect", b.takesNewValues) &&
		t.Run("a second replica on Gluster serves old and new uploads", b.grows)
}

type blog struct {
	*deployment
	site, password string
	first          upload
}

const awkwardTitle = `Ann's "café" <b> &amp; $1 \n;`

// redesign gives WordPress some settings and more keys, and adds services beside it.
func (b *blog) redesign(t *testing.T, settings []string, keys, services string) {
	t.Helper()
	b.design(t, "blog.yaml",
		"title: My blog", strings.Join(append(settings, "internet_access: false"), "\n      "),
		"  wordpress:\n", services+"  wordpress:\n"+keys)
}

func (b *blog) starts(t *testing.T) {
	b.redesign(t, []string{"title: My blog"}, "", "")
	b.up(t)
	s := b.status(t)
	if len(s.Machines) != 1 || len(s.hosting("mariadb")) != 1 {
		t.Errorf("the machines are %v; want one, with MariaDB", s.Machines)
	}
	b.site = s.url(t, "wordpress")
	if title := newBrowser(t, b.site).get(t, "/").title(); title != "My blog" {
		t.Errorf("the title is %q", title)
	}
	b.password = strings.TrimSuffix(b.run(t, "secret", b.name, "wordpress.admin_password"), "\n")
	b.first = signedIn(t, b.site, b.password).upload(t, "first")
	b.hasNothingToDo(t)
}

func (b *blog) keepsEdits(t *testing.T) {
	admin := signedIn(t, b.site, b.password)
	admin.change(t, "settings", "title", "Edited")
	admin.change(t, "users/me", "password", "chosen-in-wordpress")
	b.redesign(t, []string{"title: My blog", "admin_email: owner@example.invalid"}, "", "")
	b.up(t)
	if title := signedIn(t, b.site, "chosen-in-wordpress").siteTitle(t); title != "Edited" {
		t.Errorf("the title went back to %q", title)
	}
}

var newValues = []string{"title: '" + strings.ReplaceAll(awkwardTitle, "'", "''") + "'", "admin_password: {env: ADMIN_PASSWORD}"}

func (b *blog) takesNewValues(t *testing.T) {
	b.password = adminCanary.password()
	b.setenv("ADMIN_PASSWORD", b.password)
	b.redesign(t, newValues, "", "")
	b.up(t)
	if title := signedIn(t, b.site, b.password).siteTitle(t); title != awkwardTitle {
		t.Errorf("the title is %q; want %q", title, awkwardTitle)
	}
}

func (b *blog) grows(t *testing.T) {
	b.redesign(t, newValues, "    replicas: 2\n    use: {files: gluster}\n", "  varnish: {}\n")
	b.up(t)
	s := b.status(t)
	if machines := s.hosting("gluster"); len(machines) != 3 {
		t.Errorf("Gluster is on %q; want 3 machines", machines)
	}
	second := signedIn(t, s.url(t, "varnish"), b.password).upload(t, "second")
	b.checkServedByAll(t, s, b.first)
	b.checkServedByAll(t, s, second)
	for _, machine := range s.hosting("gluster") {
		b.ssh(t, machine, "test -s /srv/gluster/brick/wordpress"+strings.TrimPrefix(second.path, "/wp-content"))
	}
	b.hasNothingToDo(t)
}
