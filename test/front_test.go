package test

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

const frontDesign = `name: front
target: local
services:
  %s
  nginx-balancer: {use: {backend: a}, system: debian-12}
  haproxy-balancer: {use: {backend: b}, system: debian-13}
  a: {component: mirror, replicas: 2, domain: [a.localhost, WWW.A.localhost], set: {release: %[2]d}}
  b: {component: mirror, replicas: 2, domain: b.localhost, set: {release: %[2]d}}
`

var frontNames = []string{"a.localhost", "www.a.localhost", "b.localhost"}

// A frontFarm has two replicas of https, and behind them one site behind each balancer.
type frontFarm struct {
	*deployment
	release   int
	authority string
	seen      status
}

func (f *frontFarm) write(t *testing.T, https string) {
	t.Helper()
	must(t, os.WriteFile(f.file, fmt.Appendf(nil, frontDesign, https, f.release), 0o600))
}

func (f *frontFarm) apply(t *testing.T, settings string) {
	t.Helper()
	f.write(t, "https: {replicas: 2, system: debian-13, set: {"+settings+"}}")
	f.run(t, "up", f.file, "--yes", "--catalog", "testdata/mirror")
}

func (f *frontFarm) sites(t *testing.T) []string {
	t.Helper()
	return []string{frontURLs(t, f.seen, "a.localhost")[0], frontURLs(t, f.seen, "b.localhost")[0]}
}

// served returns the certificate of each replica, which a client that trusts only the authority accepts.
func (f *frontFarm) served(t *testing.T, authority string) []*x509.Certificate {
	t.Helper()
	var leaves []*x509.Certificate
	for _, site := range frontURLs(t, f.seen, "www.a.localhost") {
		response, err := frontAsk(frontTransport(t, authority), site, "", nil)
		must(t, err)
		leaves = append(leaves, response.TLS.PeerCertificates[0])
	}
	if len(leaves) != 2 || !slices.Equal(slices.Sorted(slices.Values(leaves[1].DNSNames)), slices.Sorted(slices.Values(frontNames))) {
		t.Fatalf("%d replicas answer, the first for %q", len(leaves), leaves[0].DNSNames)
	}
	return leaves
}

// setTimer overrides settings of the first replica's renewal timer.
func (f *frontFarm) setTimer(t *testing.T, settings string) {
	t.Helper()
	const folder = "/run/systemd/system/https-renew.timer.d"
	f.ssh(t, "https-1", "mkdir -p "+folder+`; printf '[Timer]\n`+settings+`\n' >`+folder+
		"/test.conf; systemctl daemon-reload; systemctl restart https-renew.timer")
}

// renewsAlone has the first replica's hourly timer come at once, and waits for a new certificate.
func (f *frontFarm) renewsAlone(t *testing.T, authority string) {
	t.Helper()
	site, old := frontURLs(t, f.seen, "www.a.localhost")[0], f.served(t, authority)[0]
	f.setTimer(t, `OnActiveSec=3\nOnUnitInactiveSec=3\nAccuracySec=1\nRandomizedDelaySec=0`)
	eventually(t, "the timer to renew the certificate", func() bool {
		response, err := frontAsk(frontTransport(t, authority), site, "", nil)
		return err == nil && response.TLS.PeerCertificates[0].NotAfter.After(old.NotAfter)
	})
	f.setTimer(t, "")
}

func (f *frontFarm) passesRequestsOn(t *testing.T, scheme string) {
	transport := frontTransport(t, f.authority)
	for _, name := range frontNames {
		site := frontURLs(t, f.seen, name)[0]
		forged := http.Header{"X-Forwarded-For": {"203.0.113.9"}, "X-Forwarded-Proto": {"gopher"}, "X-Forwarded-Host": {"other.example"}}
		const size = 80 << 20
		response, err := frontAsk(transport, site, strings.Repeat("x", size), forged)
		must(t, err)
		got, own := response.Header, strings.Replace(site, "www.", "", 1)
		if service := strings.TrimPrefix(name, "www.")[:1]; !strings.HasPrefix(got.Get("Instance"), service+"-") || got.Get("Site") != own ||
			got.Get("Received") != strconv.Itoa(size) || scheme+"://"+got.Get("Seen-Host") != site || got.Get("Seen-X-Forwarded-Proto") != scheme ||
			!strings.HasPrefix(got.Get("Seen-X-Forwarded-For"), "10.") || got.Get("Seen-X-Forwarded-Host") != "" {
			t.Errorf("%s answered %v", site, got)
		}
		frontEchoes(t, transport, site)
	}
}

func (f *frontFarm) avoidsTheSick(t *testing.T) {
	transport := frontTransport(t, f.authority)
	for i, site := range f.sites(t) {
		sick := []string{"a-1", "b-1"}[i]
		f.ssh(t, sick, "touch /run/mirror-sick")
		good := 0
		eventually(t, sick+" to be left out", func() bool {
			if _, err := frontAsk(transport, site, "", nil); err != nil {
				good = -1
			}
			good++
			return good == 6
		})
		f.ssh(t, sick, "rm /run/mirror-sick")
		eventually(t, sick+" to be used again", func() bool {
			response, err := frontAsk(transport, site, "", nil)
			return err == nil && response.Header.Get("Instance") == sick
		})
	}
}

func (f *frontFarm) speaksModernTLSOnly(t *testing.T) {
	site := f.sites(t)[0]
	const request = `printf 'GET /x?y=1 HTTP/1.0\r\nHost: a.localhost\r\n\r\n' | socat -t 5 - TCP:127.0.0.1:80,shut-none`
	if got := f.ssh(t, "https-1", request); !strings.Contains(got, " 308 ") || !strings.Contains(got, "location: "+site+"/x?y=1\r") {
		t.Errorf("port 80 answered %q", got)
	}
	modern, old := frontTransport(t, f.authority), frontTransport(t, f.authority)
	modern.ForceAttemptHTTP2 = true
	if response, err := frontAsk(modern, site, "", nil); err != nil || response.ProtoMajor != 2 || response.TLS.Version != tls.VersionTLS13 {
		t.Errorf("no HTTP/2 over TLS 1.3: %v, %v", response, err)
	}
	old.TLSClientConfig.MinVersion, old.TLSClientConfig.MaxVersion = tls.VersionTLS10, tls.VersionTLS11
	if _, err := frontAsk(old, site, "", nil); err == nil {
		t.Error("TLS 1.1 was accepted")
	}
}

func (f *frontFarm) rolls(t *testing.T) {
	transport, sites := frontTransport(t, f.authority), f.sites(t)
	f.release++
	frontUnderLoad(t, transport, sites, func() { f.apply(t, "hsts_seconds: 60") })
	for _, site := range sites {
		response, err := frontAsk(transport, site, "", nil)
		must(t, err)
		if got := response.Header; got.Get("Release") != strconv.Itoa(f.release) || got.Get("Strict-Transport-Security") != "max-age=60" {
			t.Errorf("%s answered %v", site, got)
		}
	}
}

func (f *frontFarm) keepsItsAuthority(t *testing.T) {
	chain, key := frontIssue(t, f.authority, f.run(t, "secret", f.name, "https.authority_key"), 70, 20, frontNames...)
	f.setTimer(t, `OnBootSec=\nOnActiveSec=1d`) // or it might renew before the warning is seen
	// The stamp is renewed with it, so that only its age speaks against this certificate.
	f.ssh(t, "https-1", fmt.Sprintf(`cd /var/lib/https; printf %%s '%s' >site.pem; systemctl reload haproxy; . /etc/haproxy/certificate.conf
{ echo "private  $CHAIN DNS:$(echo $DOMAINS | sed 's/ /,DNS:/g')"; cat site.pem; } | sha256sum >stamp`, chain+key))
	if got := f.run(t, "status", f.name); !strings.Contains(got, "in 20 days; renewal has failed") {
		t.Errorf("status does not warn:\n%s", got)
	}
	f.renewsAlone(t, f.authority)
	f.ssh(t, "https-2", "rm -r /var/lib/https")
	f.apply(t, "hsts_seconds: 60")
	f.served(t, f.authority)
}

func (f *frontFarm) takesTheUsersCertificate(t *testing.T) {
	root, rootKey := frontIssue(t, "", "", 100, 100, "root.example")
	chain, key := frontIssue(t, root, rootKey, 85, 5, frontNames...)
	bundle := strings.ReplaceAll("Bag Attributes\n"+root+key+chain, "\n", "\r\n")
	must(t, os.WriteFile(filepath.Join(filepath.Dir(f.file), "site.pem"), []byte(bundle), 0o600))
	f.apply(t, "certificate: {file: site.pem}, private_key: {file: site.pem}")
	if got, _, err := f.try(t, "status", f.name); err == nil || !strings.Contains(got, "in 5 days; put a new one in the design") {
		t.Errorf("status ended with %v:\n%s", err, got)
	}
	chain, key = frontIssue(t, root, rootKey, 1, 89, frontNames...)
	must(t, os.WriteFile(filepath.Join(filepath.Dir(f.file), "site.pem"), []byte(chain+key), 0o600))
	f.apply(t, "certificate: {file: site.pem}, private_key: {file: site.pem}")
	f.served(t, root)
	if strings.Contains(f.printed.String(), strings.Split(key, "\n")[2]) {
		t.Error("the key was printed")
	}
}

func (f *frontFarm) survivesAReboot(t *testing.T) {
	f.reboot(t, "https-1", "nginx-balancer", "haproxy-balancer")
	eventually(t, "every check to pass", func() bool {
		_, _, err := f.try(t, "status", f.name)
		return err == nil
	})
}

// usesACME runs Pebble on a machine of the deployment. It finds every name at the second replica, which
// so has to answer the challenges of the first.
func (f *frontFarm) usesACME(t *testing.T) {
	const pebble = "nginx-balancer"
	address := func(instance string) string { return strings.Fields(f.ssh(t, instance, "hostname -I"))[0] }
	chain, key := frontIssue(t, "", "", 1, 1, "acme.test")
	must(t, os.WriteFile(filepath.Join(filepath.Dir(f.file), "pebble.pem"), []byte(chain), 0o600))
	f.ssh(t, pebble, fmt.Sprintf(`set -e; apt-get -qq install pebble >/dev/null; cd /root; printf %%s '%s' >tls.pem
printf '%s %s\n127.0.0.1 acme.test\n' >>/etc/hosts
echo '{"pebble": {"listenAddress": ":14000", "managementListenAddress": ":15000", "certificate": "tls.pem", "privateKey": "tls.pem",
  "httpPort": 80, "tlsPort": 443, "certificateValidityPeriod": 150}}' >pebble.json
systemd-run -q -u pebble --same-dir -E PEBBLE_VA_NOSLEEP=1 pebble -config pebble.json`, chain+key, address("https-2"), strings.Join(frontNames, " ")))
	root := f.ssh(t, pebble, "curl -sS --retry 30 --retry-delay 1 --retry-connrefused --cacert /root/tls.pem https://acme.test:15000/roots/0")
	for _, replica := range []string{"https-1", "https-2"} {
		f.ssh(t, replica, "echo "+address(pebble)+" acme.test >>/etc/hosts")
	}
	const settings = "acme: true, acme_accept_terms: true, acme_email: admin@example.com, acme_directory_authority: {file: pebble.pem}, acme_directory: "
	f.apply(t, settings+"'https://acme.test:14000/dir'")
	if leaf := f.served(t, root)[0]; time.Until(leaf.NotAfter) > 3*time.Minute {
		t.Fatalf("Pebble's certificate lasts until %s", leaf.NotAfter)
	}
	f.renewsAlone(t, root)
}

func TestFront(t *testing.T) {
	if os.Getenv("LIPARI_TEST_FULL") == "" {
		t.Skip("runs in make test-full")
	}
	f := &frontFarm{deployment: newDeployment(t, "front")}
	f.apply(t, "")
	f.authority, f.seen = f.run(t, "secret", f.name, "https.authority"), f.status(t)
	f.served(t, f.authority)
	t.Run("names, uploads and WebSockets", func(t *testing.T) { f.passesRequestsOn(t, "https") })
	t.Run("redirects and TLS", f.speaksModernTLSOnly)
	t.Run("a sick replica", f.avoidsTheSick)
	t.Run("a rolling change", f.rolls)
	t.Run("the private authority", f.keepsItsAuthority)
	t.Run("the user's certificate", f.takesTheUsersCertificate)
	t.Run("a reboot", f.survivesAReboot)
	t.Run("ACME", f.usesACME)
	t.Run("the balancers alone", func(t *testing.T) {
		f.write(t, "")
		f.run(t, "up", f.file, "--yes", "--catalog", "testdata/mirror")
		f.seen = f.status(t)
		f.passesRequestsOn(t, "http")
	})
}

func TestFrontOfWordPress(t *testing.T) {
	if os.Getenv("LIPARI_TEST_FULL") == "" {
		t.Skip("runs in make test-full")
	}
	d := newDeployment(t, "secure")
	d.design(t, "https.yaml", "My blog", "My blog, internet_access: false", "My shop", "My shop, internet_access: false")
	d.up(t)
	for _, name := range []string{"blog", "shop"} {
		b := newBrowser(t, frontURLs(t, d.status(t), name+".localhost")[0])
		b.client.Transport = frontTransport(t, d.run(t, "secret", d.name, "https.authority"))
		home := b.get(t, "/")
		if !b.signIn(t, strings.TrimSpace(d.run(t, "secret", d.name, name+".admin_password"))) || home.title() != "My "+name {
			t.Fatalf("cannot sign in to %s, which is called %q", b.site, home.title())
		}
		for _, p := range []page{home, b.get(t, "/wp-admin/"), b.get(t, "/wp-login.php")} {
			if text := strings.ReplaceAll(p.body, `\/`, "/"); strings.Contains(text, "http://"+name+".localhost") || strings.Contains(text, "http://10.") {
				t.Errorf("%q of %s has a link without HTTPS", p.title(), b.site)
			}
		}
		if file := b.upload(t, name); b.get(t, file.path).body != file.content {
			t.Errorf("%s does not serve its upload", b.site)
		}
	}
}
