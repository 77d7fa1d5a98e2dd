package test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// underLoad makes a change while visitors ask for pages that need the database. They post, so that
// Varnish neither caches their requests nor tries one again.
func underLoad(t *testing.T, site string, change func()) {
	t.Helper()
	var visitors sync.WaitGroup
	var mu sync.Mutex
	var failures []string
	answered, done := 0, make(chan struct{})
	client := &http.Client{Timeout: 2 * time.Minute, Transport: &http.Transport{}}
	defer client.CloseIdleConnections()
	for range 3 {
		visitors.Go(func() {
			for {
				select {
				case <-done:
					return
				case <-time.After(100 * time.Millisecond):
				}
				err := visit(client, site)
				mu.Lock()
				if answered++; err != nil {
					failures = append(failures, time.Now().Format("15:04:05.0 ")+err.Error())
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
}

func visit(client *http.Client, site string) error {
	response, err := client.Post(site+"/sample-page/", "text/plain", strings.NewReader(""))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && (response.StatusCode != http.StatusOK || response.Header.Get("X-Cache") != "MISS" || !strings.Contains(string(body), "Sample Page")) {
		err = fmt.Errorf("%s, cache %s", response.Status, response.Header.Get("X-Cache"))
	}
	return err
}

func TestRollingChanges(t *testing.T) {
	if os.Getenv("LIPARI_TEST_FULL") == "" {
		t.Skip("runs in make test-full")
	}
	d := newDeployment(t, "farm")
	design := func(edits ...string) {
		d.design(t, "wordpress-farm.yaml", append(edits, "title: My blog", "internet_access: false")...)
	}
	design()
	d.up(t)
	site := d.status(t).url(t, "varnish")
	step := func(name string, change func(t *testing.T)) {
		t.Run(name, func(t *testing.T) {
			underLoad(t, site, func() { change(t) })
			if t.Failed() {
				t.Log(tail(d.run(t, "logs", d.name)))
			}
		})
	}
	replicas := func(t *testing.T, want int) {
		if got := d.status(t).hosting("wordpress"); len(got) != want {
			t.Errorf("WordPress is on %q; want %d machines", got, want)
		}
	}
	step("2 to 3 WordPress and back", func(t *testing.T) {
		design("replicas: 2", "replicas: 3")
		d.up(t)
		replicas(t, 3)
		design()
		d.up(t)
		replicas(t, 2)
	})
	step("the database's password is rotated", func(t *testing.T) {
		const name = "wordpress.database.password"
		old := d.run(t, "secret", d.name, name)
		d.run(t, "up", d.file, "--yes", "--rotate", name)
		now := strings.TrimSpace(d.run(t, "secret", d.name, name))
		for _, machine := range d.status(t).hosting("wordpress") {
			if config := d.ssh(t, machine, "cat /etc/wordpress/config-default.php"); !strings.Contains(config, now) || strings.Contains(config, strings.TrimSpace(old)) {
				t.Errorf("%s does not have the new password", machine)
			}
		}
	})
	step("a broken component is taken back", func(t *testing.T) {
		folder := filepath.Join(t.TempDir(), "wordpress")
		must(t, os.CopyFS(folder, os.DirFS("../internal/knowledgebase/catalog/wordpress")))
		must(t, os.CopyFS(filepath.Join(folder, "../shared"), os.DirFS("../internal/knowledgebase/catalog/shared")))
		must(t, os.WriteFile(filepath.Join(folder, "config.php"), []byte("<?php this is no PHP"), 0o600))
		if _, errors, err := d.try(t, "up", d.file, "--yes", "--catalog", folder); err == nil || !strings.Contains(errors, "has its previous values again") {
			t.Errorf("up ended with %v:\n%s", err, tail(errors))
		}
		d.hasNothingToDo(t)
	})
	step("every Apache and Galera restarts", func(t *testing.T) {
		design("galera: {replicas: 3}", "galera: {replicas: 3, set: {buffer_pool: 128MiB}}\n  apache: {set: {workers: 12}}")
		d.up(t)
		for _, machine := range d.status(t).hosting("galera") {
			if got := d.ssh(t, machine, "mariadb -BNe 'SELECT @@innodb_buffer_pool_size >> 20'"); got != "128\n" {
				t.Errorf("%s has a pool of %q MiB", machine, got)
			}
		}
	})
}
