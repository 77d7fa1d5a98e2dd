package test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

const prometheusDomain = "metrics.localhost"

// A prometheusClient trusts only the certificate that the deployment says it has.
type prometheusClient struct {
	http.Client
	url, password string
}

func newPrometheusClient(t *testing.T, d *deployment) *prometheusClient {
	t.Helper()
	roots := x509.NewCertPool()
	if printed := d.run(t, "run", d.name, "prometheus", "certificate"); !roots.AppendCertsFromPEM([]byte(printed)) {
		t.Fatalf("no certificate was printed:\n%s", printed)
	}
	c := &prometheusClient{password: strings.TrimSpace(d.run(t, "secret", d.name, "prometheus.password"))}
	c.Timeout, c.Transport = time.Minute, &http.Transport{
		TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true,
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, strings.Replace(address, prometheusDomain, "127.0.0.1", 1))
		},
	}
	for _, e := range d.status(t).Endpoints {
		if e.Service == "prometheus" {
			c.url = e.URL
		}
	}
	return c
}

// query returns the HTTP status, and the machines of the series that match at a time.
func (c *prometheusClient) query(t *testing.T, password, expression string, at time.Time) (code int, machines []string) {
	t.Helper()
	query := url.Values{"query": {expression}, "time": {strconv.FormatInt(at.UnixMilli(), 10) + "e-3"}}
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, c.url+"/api/v1/query?"+query.Encode(), nil)
	must(t, err)
	request.SetBasicAuth("admin", password)
	response, err := c.Do(request)
	must(t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return response.StatusCode, nil
	}
	var answer struct {
		Data struct {
			Result []struct{ Metric struct{ Instance string } }
		}
	}
	must(t, json.NewDecoder(response.Body).Decode(&answer))
	for _, series := range answer.Data.Result {
		machines = append(machines, series.Metric.Instance)
	}
	slices.Sort(machines)
	return response.StatusCode, machines
}

// measuredQuery looks back over several scrapes, since one may time out on a busy host.
const measuredQuery = "last_over_time(node_memory_MemTotal_bytes[5s]) > 0"

// awaitMachines returns a time at which just the deployment's machines were targets, and all were measured.
func (c *prometheusClient) awaitMachines(t *testing.T, d *deployment, count int) (at time.Time, machines []string) {
	t.Helper()
	for _, m := range d.status(t).Machines {
		machines = append(machines, m.Name)
	}
	if len(machines) != count {
		t.Fatalf("the machines are %q, want %d", machines, count)
	}
	eventually(t, "Prometheus to measure "+strings.Join(machines, " and "), func() bool {
		at = time.Now()
		_, targets := c.query(t, c.password, "last_over_time(up[5s])", at)
		_, measured := c.query(t, c.password, measuredQuery, at)
		return slices.Equal(targets, machines) && slices.Equal(measured, machines)
	})
	return at, machines
}

func TestPrometheusFollowsScalingAndIsRestoredOnANewMachine(t *testing.T) {
	if os.Getenv("LIPARI_TEST_FULL") != "1" {
		t.Skip("set LIPARI_TEST_FULL=1 to run this slow test")
	}
	d := newDeployment(t, "monitored")
	design := func(replicas int, system string) {
		d.design(t, "monitored.yaml", "varnish: {}\n  wordpress: {}", "memcached: {replicas: "+strconv.Itoa(replicas)+"}",
			"retention_days: 30", "scrape_seconds: 1", "target: local", "domain: "+prometheusDomain+"\nsystem: "+system)
	}
	scale := func(replicas int) {
		design(replicas, "debian-12")
		d.up(t)
	}
	scale(1)
	c := newPrometheusClient(t, d)
	c.awaitMachines(t, d, 1)
	if code, _ := c.query(t, "not the password", "up", time.Now()); code != http.StatusUnauthorized {
		t.Errorf("a wrong password gets status %d", code)
	}

	scale(2)
	saved, both := c.awaitMachines(t, d, 2)
	backup := d.backUp(t)

	scale(1)
	_, before := c.awaitMachines(t, d, 1)
	if steps := d.plan(t).Steps; len(steps) > 0 {
		t.Errorf("a second plan has the steps %q", steps)
	}

	design(1, "debian-13")
	d.run(t, "up", d.file, "--yes", "--allow-data-loss")
	site := c.url
	c = newPrometheusClient(t, d)
	later, after := c.awaitMachines(t, d, 1)
	if slices.Equal(before, after) || c.url != site {
		t.Errorf("Prometheus went from %s on %s to %s on %s; want the same URL on a new machine", site, before, c.url, after)
	}

	d.restore(t, d, backup)
	if _, machines := c.query(t, c.password, measuredQuery, saved); !slices.Equal(machines, both) {
		t.Errorf("the restored figures are those of %q, want %q", machines, both)
	}
	if _, machines := c.query(t, c.password, "count_over_time(up[2s])", later); len(machines) > 0 {
		t.Errorf("figures of %q from after the backup outlived the restore", machines)
	}
	c.awaitMachines(t, d, 1)
	if strings.Contains(d.printed.String(), c.password) {
		t.Error("the password was printed")
	}
}
