package test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

const appKey = `k3y-$8 'one' "two" \n %i é`

const appDesign = `name: guestbook
services:
  app:
    replicas: REPLICAS
    use: {postgresql: postgresql, mysql: mariadb, redis: redis, memcached: memcached, mail: mail FILES}
    set:
      source: ./guestbook
      packages: [python3-psycopg2, python3-pymysql, python3-redis, gunicorn]
      build: python3 -m compileall -q . && sh build.sh
      migrate: ./manage.py migrate && sh migrate.sh && ./probe.sh
      start: gunicorn --bind 127.0.0.1:$PORT --threads 4 web:application
      health: /health
      environment: {GREETING: Welcome, API_KEY: {env: API_KEY}, API_KEY_SUM: SUM_OF_KEY}
      workers: {counter: ./manage.py count}
      jobs:
        tick: every 2s uname -n >>exports/ticks
        export: 30 2 1,15 * fri-sun ./manage.py export
      persistent: [exports]
      writable: [tmp]
  mail: {set: {host: 127.0.0.1, port: 2525, tls: none, from: book@example.invalid}}
`

type appTrial struct {
	*deployment
	site, source string
}

// TestAppReleases follows one program through its releases. Each stage builds on the one before.
func TestAppReleases(t *testing.T) {
	if os.Getenv("LIPARI_TEST_FULL") == "" {
		t.Skip("runs in make test-full")
	}
	a := &appTrial{deployment: newDeployment(t, "guestbook")}
	a.source = filepath.Join(filepath.Dir(a.file), "guestbook")
	a.setenv("API_KEY", appKey)
	_ = t.Run("it starts with all its databases, its worker and its jobs", a.starts) &&
		t.Run("one replica takes a release and a rollback under load", a.rolls) &&
		t.Run("a broken release takes no traffic", a.refusesBrokenReleases) &&
		t.Run("a backup is restored, and it outlasts a reboot", a.recovers) &&
		t.Run("two replicas share files, and migrate and run jobs once", a.grows)
	if strings.Contains(a.printed.String(), "k3y-") {
		t.Error("the key was printed")
	}
}

func (a *appTrial) redesign(t *testing.T, replicas, files, services string) {
	t.Helper()
	text := strings.NewReplacer("REPLICAS", replicas, " FILES", files, "SUM_OF_KEY", fmt.Sprintf("%x", sha256.Sum256([]byte(appKey)))).Replace(appDesign)
	must(t, os.WriteFile(a.file, []byte(text+services), 0o600))
}

// write makes the example anew with another heading, and gives some files the contents that follow their names.
func (a *appTrial) write(t *testing.T, heading string, files ...string) {
	t.Helper()
	must(t, os.RemoveAll(a.source))
	must(t, os.CopyFS(a.source, os.DirFS("../examples/guestbook")))
	must(t, os.CopyFS(a.source, os.DirFS("testdata/app")))
	web, err := os.ReadFile(filepath.Join(a.source, "web.py"))
	must(t, err)
	usual := []string{"web.py", strings.Replace(string(web), "<h1>", "<h1>"+heading+" ", 1), "build.sh", "", "migrate.sh", "", "exports/seed.txt", "seed"}
	appWriteFiles(t, a.source, append(usual, files...)...)
}

func appWriteFiles(t *testing.T, folder string, files ...string) {
	t.Helper()
	for file := range slices.Chunk(files, 2) {
		path := filepath.Join(folder, file[0])
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(file[1]), 0o600))
	}
}

func (a *appTrial) shows(t *testing.T, text string) bool {
	t.Helper()
	return strings.Contains(newBrowser(t, a.site).get(t, "/").body, text)
}

func (a *appTrial) serves(t *testing.T, heading string, migrations int) {
	t.Helper()
	if !a.shows(t, "<h1>"+heading+" Welcome") {
		t.Errorf("the release %s does not serve", heading)
	}
	if got := strings.Fields(a.ssh(t, "app", "app-run cat exports/migrations")); len(got) != migrations {
		t.Errorf("the migrations were %q; want %d", got, migrations)
	}
}

func (a *appTrial) sign(t *testing.T, text string) {
	t.Helper()
	newBrowser(t, a.site).send(t, http.MethodPost, "/", nil, "text="+text)
}

func (a *appTrial) starts(t *testing.T) {
	a.write(t, "first")
	a.redesign(t, "1", "", "")
	a.up(t)
	a.site = a.status(t).url(t, "app")
	a.serves(t, "first", 1)
	a.sign(t, "three+small+words")
	eventually(t, "the worker", func() bool { return a.shows(t, "three small words (3 words)") })
	eventually(t, "the job", func() bool { return a.ssh(t, "app", "cat /var/lib/app/data/exports/ticks || true") != "" })
	eventually(t, "the mail", func() bool { return strings.Contains(a.ssh(t, "app", "mailq"), "reader@example.invalid") })
	if timer := a.ssh(t, "app", "systemctl show -p TimersCalendar app-job-export.timer"); !strings.Contains(timer, "Fri..Sun") || !strings.Contains(timer, "01,15 02:30:00") {
		t.Errorf("the job's timer is %s", timer)
	}
	a.hasNothingToDo(t)
}

// appLoad makes a change while visitors post over connections that they keep, and never try again.
// It returns the headings that they saw.
func appLoad(t *testing.T, site string, change func()) (headings []string) {
	t.Helper()
	var visitors sync.WaitGroup
	var mu sync.Mutex
	var failures []string
	answered, done := 0, make(chan struct{})
	client := &http.Client{Timeout: 2 * time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: 4}}
	defer client.CloseIdleConnections()
	for range 4 {
		visitors.Go(func() {
			for {
				select {
				case <-done:
					return
				case <-time.After(50 * time.Millisecond):
				}
				heading, err := appVisit(client, site)
				mu.Lock()
				if answered++; err != nil {
					failures = append(failures, time.Now().Format("15:04:05.0 ")+err.Error())
				} else if !slices.Contains(headings, heading) {
					headings = append(headings, heading)
				}
				mu.Unlock()
			}
		})
	}
	defer func() {
		close(done)
		visitors.Wait()
		t.Logf("%d requests, %d failed", answered, len(failures))
		if answered == 0 || len(failures) > 0 {
			t.Errorf("the first failures are %q", failures[:min(10, len(failures))])
		}
	}()
	change()
	return headings
}

func appVisit(client *http.Client, site string) (heading string, err error) {
	response, err := client.Post(site, "text/plain", strings.NewReader("looking=1"))
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	_, rest, found := strings.Cut(string(body), "<h1>")
	if err == nil && (response.StatusCode != http.StatusOK || !found) {
		err = fmt.Errorf("status %s", response.Status)
	}
	heading, _, _ = strings.Cut(rest, " ")
	return heading, err
}

func (a *appTrial) rolls(t *testing.T) {
	seen := appLoad(t, a.site, func() {
		a.write(t, "second")
		a.up(t)
		a.serves(t, "second", 2)
		must(t, os.RemoveAll(a.source))
		a.run(t, "rollback", a.name, "--yes")
		a.serves(t, "first", 2)
	})
	if !slices.Equal(seen, []string{"first", "second"}) {
		t.Errorf("the visitors saw %q", seen)
	}
}

func (a *appTrial) refusesBrokenReleases(t *testing.T) {
	const sick = "def application(request, respond):\n    respond('500 Sick', [])\n    return [b'']\n"
	seen := appLoad(t, a.site, func() {
		for _, broken := range []struct{ file, content, cause string }{
			{"build.sh", `printf 'no compiler for %s\n' "$API_KEY"; exit 7`, "no compiler for ********"},
			{"migrate.sh", "exit 8", "failed with status 8"},
			{"web.py", sick, "/health answered with status 500"},
		} {
			a.write(t, "broken", broken.file, broken.content)
			_, errors, err := a.try(t, "up", a.file, "--yes", "--set", "app.start_timeout=30")
			if err == nil || !strings.Contains(errors, broken.cause) || !strings.Contains(errors, "has its previous values again") {
				t.Errorf("with a broken %s, up ended with %v:\n%s", broken.file, err, tail(errors))
			}
		}
	})
	if !slices.Equal(seen, []string{"first"}) {
		t.Errorf("the visitors saw %q", seen)
	}
	a.serves(t, "first", 3)
}

func (a *appTrial) recovers(t *testing.T) {
	backup := filepath.Join(t.TempDir(), "book.zip.age")
	a.run(t, "backup", a.name, "--output", backup)
	a.sign(t, "too+late")
	a.ssh(t, "app", "app-run rm exports/migrations")
	a.run(t, "restore", a.name, backup, "--allow-data-loss", "--yes")
	a.serves(t, "first", 4)
	if a.shows(t, "too late") || !a.shows(t, "three small words") {
		t.Error("the entries are not those of the backup")
	}
	const started = "systemctl show --value -p UserspaceTimestampMonotonic"
	before := a.ssh(t, "app", started)
	_, _, _ = a.try(t, "ssh", a.name, "app", "--", "reboot") // the connection may break first
	eventually(t, "the machine to be back and well", func() bool {
		now, _, err := a.try(t, "ssh", a.name, "app", "--", started)
		if err != nil || now == before {
			return false
		}
		_, _, err = a.try(t, "status", a.name)
		return err == nil
	})
	a.serves(t, "first", 4)
}

func (a *appTrial) grows(t *testing.T) {
	a.write(t, "first")
	a.redesign(t, "2", ", files: nfs-server", "  varnish: {use: {backend: app}}\n")
	a.up(t)
	a.site = a.status(t).url(t, "varnish")
	appLoad(t, a.site, func() {
		a.write(t, "third")
		a.up(t)
	})
	for _, replica := range []string{"app-1", "app-2"} {
		if got := strings.Fields(a.ssh(t, replica, "app-run sh -c 'cat exports/migrations; echo $RELEASE'")); len(got) != 6 || got[4] != got[5] {
			t.Errorf("%s sees the migrations, and has the release: %q", replica, got)
		}
	}
	if machines := strings.Fields(a.ssh(t, "app-2", "app-run sort -u exports/ticks")); len(machines) != 1 {
		t.Errorf("the job ran on %q; want one machine", machines)
	}
}

func TestStaticSiteIsSwitchedWhole(t *testing.T) {
	if os.Getenv("LIPARI_TEST_FULL") == "" {
		t.Skip("runs in make test-full")
	}
	d := newDeployment(t, "pages")
	folder := filepath.Dir(d.file)
	appWriteFiles(t, folder, "pages/index.html", "<h1>one", "pages/old.js", "old", "pages/.env", "hidden", "pages/docs/è a.html", "deep",
		"pages/.well-known/a", "known", "site-2/index.html", "<h1>two", "site-2/404.html", "lost")
	d.design(t, "pages.yaml", "services:", "system: debian-13\nservices:")
	d.up(t)
	b := newBrowser(t, d.status(t).url(t, "static-site"))
	answers := func(want map[string]string) {
		t.Helper()
		for path, answer := range want {
			if p := b.send(t, http.MethodGet, path, nil, ""); !strings.HasPrefix(fmt.Sprint(p.status, " ", p.header.Get("Location"), p.body), answer) {
				t.Errorf("%s gave %d %q; want %s", path, p.status, p.body, answer)
			}
		}
	}
	first := map[string]string{"/": "200 <h1>one", "/docs": "301 /docs/", "/docs/%C3%A8%20a": "200 deep", "/.env": "404", "/.well-known/a": "200 known", "/none": "404"}
	answers(first)

	must(t, exec.CommandContext(t.Context(), "tar", "-C", folder, "-czf", filepath.Join(folder, "site.tar.gz"), "site-2").Run())
	d.design(t, "pages.yaml", "services:", "system: debian-13\nservices:", "content: ./pages", "content: site.tar.gz")
	d.up(t)
	answers(map[string]string{"/": "200 <h1>two", "/old.js": "200 old", "/docs/%C3%A8%20a": "404 lost"})
	d.hasNothingToDo(t)

	must(t, os.RemoveAll(filepath.Join(folder, "pages")))
	d.run(t, "rollback", d.name, "--yes")
	answers(first)
}
