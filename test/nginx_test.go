package test

import (
	"net/http"
	"os"
	"strings"
	"testing"
)

func TestNginxRunsWordPress(t *testing.T) {
	if os.Getenv("LIPARI_TEST_FULL") == "" {
		t.Skip("runs in make test-full")
	}
	d := newDeployment(t, "blog")
	d.design(t, "blog.yaml", "title: My blog", "internet_access: false", "  wordpress:\n", "  wordpress:\n    use: {web: nginx}\n")
	d.up(t)
	site := d.status(t).url(t, "wordpress")
	admin := signedIn(t, site, strings.TrimSuffix(d.run(t, "secret", d.name, "wordpress.admin_password"), "\n"))
	admin.get(t, "/wp-admin/")
	if title := admin.get(t, "/sample-page/").title(); !strings.HasPrefix(title, "Sample Page") {
		t.Errorf("the permalink leads to %q", title)
	}
	if sent := admin.upload(t, "large"); admin.get(t, sent.path).body != sent.content {
		t.Error("the upload comes back changed")
	}

	d.ssh(t, "wordpress", `cd /var/lib/wordpress/wp-content/uploads && for name in a.php a.phtml a.jpg .hidden; do echo '<?php echo 6*7, "ran";' >$name; done`)
	for _, name := range []string{"a.php", "a.php/b", "a.phtml", "a.jpg/b.php", "../uploads/a.php", "/a.php", ".hidden"} {
		p := admin.send(t, http.MethodGet, "/wp-content/uploads/"+name, nil, "")
		if strings.Contains(p.body, "42ran") || name == ".hidden" && p.status != http.StatusForbidden {
			t.Errorf("%s was run or shown, with status %d", name, p.status)
		}
	}

	d.ssh(t, "wordpress", "systemctl stop nginx")
	eventually(t, "PHP to stop with nginx", func() bool {
		return d.ssh(t, "wordpress", "systemctl list-units --state active --no-legend 'php*-fpm.service'") == ""
	})
	d.ssh(t, "wordpress", "systemctl start nginx")
	newBrowser(t, site).get(t, "/")
	d.hasNothingToDo(t)
}
