package test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// A movingRelay has two certificates for smtp.test, each with its key. The file authority names only the true one.
type movingRelay struct{ authority, genuine, impostor string }

func newMovingRelay(t *testing.T) movingRelay {
	issue := func() (certificate, both string) {
		key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
		must(t, err)
		form := &x509.Certificate{DNSNames: []string{"smtp.test"}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour)}
		form.Subject.CommonName = "smtp.test"
		signed, err := x509.CreateCertificate(rand.Reader, form, form, key.Public(), key)
		must(t, err)
		private, err := x509.MarshalPKCS8PrivateKey(key)
		must(t, err)
		certificate = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}))
		return certificate, certificate + string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}))
	}
	r := movingRelay{authority: filepath.Join(t.TempDir(), "authority.pem")}
	certificate, genuine := issue()
	_, r.impostor = issue()
	r.genuine = genuine
	must(t, os.WriteFile(r.authority, []byte(certificate), 0o600))
	return r
}

func (m *movingSite) mails(t *testing.T) {
	machines := m.state.hosting("wordpress")
	put := func(name, text string) {
		m.ssh(t, machines[0], fmt.Sprintf("mkdir -p /run/smtp && echo %s | base64 -d >/run/smtp/%s", base64.StdEncoding.EncodeToString([]byte(text)), name))
	}
	server, err := os.ReadFile("testdata/moving/smtp.php")
	must(t, err)
	put("smtp.php", string(server))
	put("account", "blog\x00"+movingMailCanary.password())
	put("server.pem", m.relay.impostor)
	address := strings.Fields(m.ssh(t, machines[0], "hostname -I"))[0]
	m.ssh(t, machines[0], "touch /run/smtp/inbox && systemd-run php /run/smtp/smtp.php "+address)
	for _, machine := range machines {
		m.ssh(t, machine, "echo "+address+" smtp.test >>/etc/hosts")
	}

	if p := newBrowser(t, m.site).send(t, http.MethodPost, "/wp-login.php?action=lostpassword", movingForm.Clone(), "user_login=keeper"); p.status != http.StatusFound {
		t.Fatalf("asking for a reset gives %d:\n%s", p.status, tail(p.body))
	}
	eventually(t, "status to tell why the mail waits", func() bool {
		return strings.Contains(strings.Join(strings.Fields(m.run(t, "status", m.name)), " "), "certificate not")
	})
	put("server.pem", m.relay.genuine)
	m.ssh(t, machines[1], "printf 'Subject: By hand\\n\\nHello\\n' | runuser -u www-data -- /usr/sbin/sendmail someone@old.example")
	m.run(t, "run", m.name, "mail", "flush")
	var inbox string
	eventually(t, "the mail to arrive", func() bool {
		inbox = m.ssh(t, machines[0], "cat /run/smtp/inbox")
		return strings.Contains(inbox, "Password Reset") && strings.Contains(inbox, "By hand")
	})
	for _, want := range []string{"RCPT TO:<keeper@old.example>", "From: WordPress <blog@example.org>", m.site + "/wp-login.php?"} {
		if !strings.Contains(inbox, want) {
			t.Errorf("the mail lacks %q:\n%s", want, inbox)
		}
	}
	if strings.Count(inbox, "MAIL FROM:<blog@example.org>") != 2 || movingMailCanary.in(m.printed.String()) {
		t.Errorf("a mail has another sender, or lipari printed the password:\n%s", inbox)
	}
}
