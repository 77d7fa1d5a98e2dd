package test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// upgradeAge makes an update pending: it puts back the version of a library that the security
// archive has replaced, and prints the library's name. A package's script that overwrites a managed
// file is stood in for by a hook of apt's.
const upgradeAge = `set -e
for package in libzstd1 libpcre2-8-0 liblzma5 libexpat1 libssl3 libssl3t64 libkrb5support0; do
	apt-cache madison $package | head -n 1 | grep -q -e -security || continue
	old=$(apt-cache madison $package | awk '!/-security/ { print $3; exit }')
	[ "$old" != "$(dpkg-query --show --showformat '${Version}' $package)" ] || continue
	apt-get -qq --allow-downgrades --no-remove install $package=$old >&2 || continue
	echo 'DPkg::Post-Invoke { "echo overwritten >>/etc/systemd/system/lipari-updates.timer"; };' >/etc/apt/apt.conf.d/99careless
	echo $package
	break
done`

type upgradeReadings struct {
	State    string
	Readings []struct{ Name, Machine, Level, Text string }
	Machines []struct{ Name, System string }
}

// upgradeStatus waits until every machine has counted its updates, and returns what each says.
func upgradeStatus(t *testing.T, d *deployment) (s upgradeReadings, updates map[string]string) {
	t.Helper()
	eventually(t, "the updates to be counted", func() bool {
		s, updates = upgradeReadings{}, map[string]string{}
		must(t, json.Unmarshal([]byte(d.run(t, "status", d.name, "--json")), &s))
		for _, r := range s.Readings {
			if r.Name == "updates" && strings.Contains(r.Text, "security update") {
				updates[r.Machine] = r.Level + ": " + r.Text
			}
		}
		return len(updates) == len(s.Machines)
	})
	return s, updates
}

type upgradeRequest struct {
	began, ended time.Time
	err          error
}

// upgradeVisitors returns every request that was made during some work.
func upgradeVisitors(site string, work func()) (requests []upgradeRequest) {
	var visitors sync.WaitGroup
	var mu sync.Mutex
	done := make(chan struct{})
	client := &http.Client{Timeout: 2 * time.Minute, Transport: &http.Transport{DisableKeepAlives: true}}
	for range 3 {
		visitors.Go(func() {
			for {
				select {
				case <-done:
					return
				case <-time.After(200 * time.Millisecond):
				}
				began := time.Now()
				err := visit(client, site)
				mu.Lock()
				requests = append(requests, upgradeRequest{began, time.Now(), err})
				mu.Unlock()
			}
		})
	}
	func() {
		defer visitors.Wait()
		defer close(done)
		work()
	}()
	return requests
}

func TestUpgradeOfAMixedFarmUnderLoad(t *testing.T) {
	onlyInFull(t, "reboots six machines")
	d := newDeployment(t, "farm")
	d.design(t, "wordpress-farm.yaml", "title: My blog", "internet_access: false",
		"target: local", "target: local\nsystem: debian-13", "galera: {replicas: 3}", "galera: {replicas: 3, system: debian-12}")
	d.up(t)
	before := d.status(t)
	web, database, front := before.hosting("wordpress")[0], before.hosting("galera")[0], before.hosting("varnish")[0]
	aged := map[string]string{}
	for machine, version := range map[string]string{web: "13.", database: "12."} {
		if got := d.ssh(t, machine, "cat /etc/debian_version"); !strings.HasPrefix(got, version) {
			t.Errorf("%s runs Debian %s", machine, got)
		}
		if aged[machine] = strings.TrimSpace(d.ssh(t, machine, upgradeAge)); aged[machine] == "" {
			t.Fatalf("the mirror has no older version of any of the libraries for Debian %s", version)
		}
	}
	_, updates := upgradeStatus(t, d)
	for machine := range aged {
		if text := updates[machine]; !strings.HasPrefix(text, "warning: ") || strings.Contains(text, "no security") || !strings.Contains(text, "needs a reboot") {
			t.Errorf("%s says %q", machine, text)
		}
	}

	var planned struct {
		Changes []struct{ Name, Detail string }
		Outages []struct {
			Machine  string
			Services []string
		}
	}
	must(t, json.Unmarshal([]byte(d.run(t, "upgrade", d.name, "--reboot", "--plan", "--json")), &planned))
	details := map[string]string{}
	for _, c := range planned.Changes {
		details[c.Name] += c.Detail
	}
	for machine, library := range aged {
		if !strings.Contains(details[machine], library) {
			t.Errorf("the plan for %s is %q, without %s", machine, details[machine], library)
		}
	}
	var announced []string
	for _, o := range planned.Outages {
		announced = append(announced, o.Machine)
	}
	singles := slices.Compact(slices.Sorted(slices.Values([]string{front, before.hosting("nfs-server")[0]})))
	if slices.Sort(announced); !slices.Equal(announced, singles) {
		t.Fatalf("the plan has outages on %q, and the single instances are on %q", announced, singles)
	}

	var events string
	began := time.Now()
	requests := upgradeVisitors(before.url(t, "varnish"), func() { events = d.run(t, "upgrade", d.name, "--reboot", "--yes", "--json") })
	t.Logf("the upgrade took %s", time.Since(began).Round(time.Second))
	upgradeFailsOnlyAsPlanned(t, requests, events, announced)

	after, updates := upgradeStatus(t, d)
	for _, m := range after.Machines {
		if !strings.HasPrefix(updates[m.Name], "fine: no security updates;") {
			t.Errorf("%s now says %q", m.Name, updates[m.Name])
		}
		if booted := d.ssh(t, m.Name, fmt.Sprintf("find /run/systemd/system -maxdepth 0 -newermt @%d", began.Unix())); booted == "" {
			t.Errorf("%s was not rebooted", m.Name)
		}
	}
	d.hasNothingToDo(t)
}

// upgradeFailsOnlyAsPlanned takes an outage to last from a machine's reboot until all is healthy.
func upgradeFailsOnlyAsPlanned(t *testing.T, requests []upgradeRequest, events string, announced []string) {
	t.Helper()
	from, until := map[string]time.Time{}, map[string]time.Time{}
	for line := range strings.Lines(events) {
		var e struct {
			Time           time.Time
			Machine, Title string
		}
		must(t, json.Unmarshal([]byte(line), &e))
		if from[e.Machine].IsZero() && strings.HasPrefix(e.Title, "reboot ") {
			from[e.Machine] = e.Time
		}
		if strings.HasPrefix(e.Title, "see that all is healthy") {
			until[e.Machine] = e.Time
		}
	}
	expected := 0
	for _, r := range requests {
		switch {
		case r.err == nil:
		case slices.ContainsFunc(announced, func(m string) bool { return r.ended.After(from[m]) && r.began.Before(until[m]) }):
			expected++
		default:
			t.Errorf("a request of %s failed outside the outages: %v", r.began.Format("15:04:05.0"), r.err)
		}
	}
	t.Logf("%d requests, of which %d failed during the announced outages", len(requests), expected)
	if expected == 0 || expected == len(requests) {
		t.Error("the visitors did not see both the site and its outage")
	}
}
