package certificate

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"strings"
	"testing"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type party struct {
	key   crypto.Signer
	chain Chain
}

func sign(issuer *party, name string, authority bool) *party {
	p := &party{key: must(ReadKey(must(NewKey())))}
	c := &x509.Certificate{Subject: pkix.Name{CommonName: name}, NotAfter: time.Now().Add(time.Hour), IsCA: authority, BasicConstraintsValid: true}
	if !authority {
		c.DNSNames = []string{name}
	}
	if issuer == nil {
		issuer = &party{p.key, Chain{c}}
	}
	p.chain = Chain{must(x509.ParseCertificate(must(x509.CreateCertificate(rand.Reader, c, issuer.chain[0], p.key.Public(), issuer.key))))}
	return p
}

func TestAChainIsTakenAsPeopleHaveIt(t *testing.T) {
	root := sign(nil, "root", true)
	middle := sign(root, "middle", true)
	site := sign(middle, "*.example.com", false)
	r, m, s, key := root.chain.String()+"\n", middle.chain.String()+"\n", site.chain.String()+"\n", must(FormatKey(site.key))+"\n"
	for name, text := range map[string]string{
		"in order":            s + m + r,
		"backwards":           r + m + s,
		"repeated":            s + s + m + r + m,
		"with its key":        "Bag Attributes\n  friendlyName: x\n" + key + m + "subject=CN = x\n" + s + r,
		"from Windows":        strings.ReplaceAll(s+m+r, "\n", "\r\n"),
		"joined by cat":       strings.TrimSpace(s) + strings.TrimSpace(m) + r,
		"pasted on one line":  strings.ReplaceAll(s+m+r, "\n", " "),
		"copied out of JSON":  strings.ReplaceAll(s+m+r, "\n", `\n`),
		"with a stranger too": s + sign(nil, "other", true).chain.String() + m + r,
	} {
		chain, err := ReadChain(text)
		if err != nil || chain.String()+"\n" != s+m+r || !chain.Fits(site.key) || chain.Fits(root.key) {
			t.Errorf("%s: got %d certificates, %v", name, len(chain), err)
		}
	}
	if site.chain.CheckNames([]string{"a.example.com"}) != nil || site.chain.CheckNames([]string{"a.example.com", "example.com"}) == nil {
		t.Error("a wildcard covers the names just below its domain, and no other")
	}
	for text, want := range map[string]string{
		"site.crt":                         "{file: PATH}",
		key:                                "must hold a certificate",
		s[:200]:                            "cut short",
		s + r:                              `from "middle", which none of the others is`,
		encode("CERTIFICATE REQUEST", nil): "not the request",
		encode("PKCS7", nil):               "openssl pkcs7",
		encode("CERTIFICATE", []byte("x")): "sound certificates",
	} {
		if _, err := ReadChain(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
}

func TestAKeyIsTakenInEachOfItsForms(t *testing.T) {
	text := must(NewKey())
	sec1 := encode("EC PRIVATE KEY", must(x509.MarshalECPrivateKey(must(ReadKey(text)).(*ecdsa.PrivateKey))))
	if got := must(FormatKey(must(ReadKey(encode("EC PARAMETERS", []byte{6}) + "\n" + sec1)))); got != text {
		t.Error("the same key reads differently as SEC 1")
	}
	for text, want := range map[string]string{
		encode("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(must(rsa.GenerateKey(rand.Reader, 1024)))): "at least 2048 bits",
		strings.Replace(sec1, "-\n", "-\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n", 1):       "no passphrase",
		encode("ENCRYPTED PRIVATE KEY", nil):       "no passphrase",
		encode("OPENSSH PRIVATE KEY", []byte("x")): "as OpenSSL writes it",
		encode("PUBLIC KEY", nil):                  "holds 0",
		text + sec1:                                "holds 2",
	} {
		if _, err := ReadKey(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
}
