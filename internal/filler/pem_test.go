package filler

import (
	"crypto/rand"
	"crypto/x509"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lipari-deploy/lipari/internal/certificate"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/topology"
)

func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// frontFiller fills designs of an HTTPS front, beside files that each hold a key and its certificate.
func frontFiller(t *testing.T) func(domain, entry string, previous *Values) (*Values, error) {
	catalog, folder := sure(knowledgebase.Load()), t.TempDir()
	files := map[string]string{"binary.der": "\x30\x82\x01\xff\xfe"}
	for name, days := range map[string]int{"good.pem": 30, "other.pem": 30, "old.pem": -1, "early.pem": 200} {
		text := sure(certificate.NewKey())
		key, ends := sure(certificate.ReadKey(text)), time.Now().AddDate(0, 0, days)
		c := &x509.Certificate{DNSNames: []string{"a.test"}, NotBefore: ends.AddDate(0, 0, -90), NotAfter: ends}
		files[name] = text + "\n" + certificate.Chain{{Raw: sure(x509.CreateCertificate(rand.Reader, c, c, key.Public(), key))}}.String()
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return func(domain, entry string, previous *Values) (*Values, error) {
		d := sure(design.Parse(filepath.Join(folder, "d.yaml"), []byte("domain: "+domain+"\nservices:\n  https: {"+entry+"}")))
		values, _, err := Fill(sure(topology.Resolve(catalog, d)), Sources{Local: true, Previous: previous})
		return values, err
	}
}

func ownCertificate(chain, key string) string {
	return "set: {certificate: {file: " + chain + "}, private_key: {file: " + key + "}}"
}

func TestACertificateThatCouldNotServeIsRefusedInThePlan(t *testing.T) {
	fill := frontFiller(t)
	const acme = "acme: true, acme_accept_terms: true, acme_email: a@a.test"
	for _, c := range []struct{ domain, entry, want string }{
		{"a.test", ownCertificate("good.pem", "other.pem"), "d.yaml:3:30: https.certificate does not match the key in private_key"},
		{"a.test", ownCertificate("old.pem", "old.pem"), "expired on"},
		{"a.test", ownCertificate("early.pem", "early.pem"), "is not valid until"},
		{"a.test", ownCertificate("binary.der", "good.pem"), "give a PEM file"},
		{"[a.test, b.test]", ownCertificate("good.pem", "good.pem"), "is not for b.test, but for a.test"},
		{"", ownCertificate("good.pem", "good.pem"), "https needs a domain"},
		{"a.test", "set: {certificate: {file: good.pem}}", "needs its key"},
		{"a.test", "set: {private_key: {file: good.pem}}", "but no certificate"},
		{"a.test", "set: {authority: {file: good.pem}, authority_key: {file: good.pem}}", "not the certificate of an authority"},
		{"a.test", "set: {acme: true, acme_email: a@a.test}", "d.yaml:3:3: https can use an ACME authority only if you accept its terms"},
		{"a.test", "set: {acme_email: a@a.test}", "would use its private authority"},
		{"a.test", "replicas: 6, set: {" + acme + "}", "five replicas at most"},
	} {
		if _, err := fill(c.domain, c.entry, nil); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v; want %q", c.entry, err, c.want)
		}
	}
	values := sure(fill("a.test", ownCertificate("good.pem", "good.pem"), nil))
	if chain, _ := values.Get("https.certificate"); strings.Contains(chain.Text.Reveal(), "KEY") {
		t.Error("the key stayed in a value that is no secret")
	}
	deployed, _ := fill("a.test", ownCertificate("old.pem", "old.pem"), nil)
	if _, err := fill("a.test", ownCertificate("old.pem", "old.pem"), deployed); err != nil {
		t.Errorf("a certificate that expired in use blocks every plan: %v", err)
	}
}

func TestThePrivateAuthorityStaysUntilItsKeyIsRotated(t *testing.T) {
	fill := frontFiller(t)
	authority := func(values *Values) string {
		value, _ := values.Get("https.authority")
		return sure(certificate.ReadChain(value.Text.Reveal())).String()
	}
	first := sure(fill("a.test", "", nil))
	if authority(sure(fill("b.test", "replicas: 2", first))) != authority(first) {
		t.Error("the authority changed with the design")
	}
	rotated := NewValues(slices.DeleteFunc(slices.Clone(first.All()), func(v Value) bool { return v.Name == "https.authority_key" }))
	if authority(sure(fill("a.test", "", rotated))) == authority(first) {
		t.Error("the authority outlived its key")
	}
}
