package prosody

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"slices"
	"time"
)

const (
	authorityCertificate, authorityKey = "ca.pem", "ca.key"
	serverCertificate, serverKey       = "server.pem", "server.key"

	day = 24 * time.Hour
	// The server's life is within the 825 days that Apple's systems accept.
	authorityLife, serverLife, renewBefore = 30 * 365 * day, 800 * day, 200 * day
)

func (s *Server) authority() (tls.Certificate, error) {
	pair, err := tls.LoadX509KeyPair(s.path(authorityCertificate), s.path(authorityKey))
	if err != nil {
		return pair, fmt.Errorf("cannot read the certificate authority in %s: %w", s.folder, err)
	}
	return pair, nil
}

// certify makes the authority once, and the server's certificate whenever it no longer serves.
func (s *Server) certify(c settings) error {
	if _, err := os.Stat(s.CAFile()); errors.Is(err, fs.ErrNotExist) {
		template := &x509.Certificate{
			Subject: pkix.Name{CommonName: "Lipari authority " + rand.Text()[:8]}, NotAfter: time.Now().Add(authorityLife),
			IsCA: true, BasicConstraintsValid: true, MaxPathLenZero: true, KeyUsage: x509.KeyUsageCertSign,
		}
		if err := s.issue(template, nil, authorityCertificate, authorityKey); err != nil {
			return err
		}
	}
	authority, err := s.authority()
	if err != nil {
		return err
	}
	names := []string{c.Domain, c.machines(), c.assistant(), c.rooms(), c.uploads(), c.host(), loopback}
	if s.certified(authority.Leaf, names) {
		return nil
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: c.Domain}, NotAfter: time.Now().Add(serverLife),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	for _, name := range slices.Compact(names) {
		if ip := net.ParseIP(name); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, name)
		}
	}
	return s.issue(template, &authority, serverCertificate, serverKey)
}

func (s *Server) certified(authority *x509.Certificate, names []string) bool {
	pair, err := tls.LoadX509KeyPair(s.path(serverCertificate), s.path(serverKey))
	return err == nil && pair.Leaf.CheckSignatureFrom(authority) == nil && time.Until(pair.Leaf.NotAfter) > renewBefore &&
		!slices.ContainsFunc(names, func(name string) bool { return pair.Leaf.VerifyHostname(name) != nil })
}

// issue writes a new key and then its certificate, which signs itself if there is no signer.
func (s *Server) issue(template *x509.Certificate, signer *tls.Certificate, certificateName, keyName string) error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	parent, parentKey := template, crypto.PrivateKey(key)
	if signer != nil {
		parent, parentKey = signer.Leaf, signer.PrivateKey
	}
	// A new machine's clock may be behind.
	template.NotBefore = time.Now().Add(-2 * day)
	certificate, err := x509.CreateCertificate(rand.Reader, template, parent, key.Public(), parentKey)
	if err != nil {
		return err
	}
	encoded, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return err
	}
	if err := replaceFile(s.path(keyName), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded})); err != nil {
		return err
	}
	return replaceFile(s.path(certificateName), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))
}
