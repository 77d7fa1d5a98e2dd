package certificate

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"time"
)

const authorityYears = 20

// NewKey makes up a P-256 key, as PEM.
func NewKey() (string, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return "", err
	}
	return FormatKey(key)
}

// NewAuthority makes a root that can sign the certificates of servers and of no further authority.
func NewAuthority(key crypto.Signer, deployment string, now time.Time) (Chain, error) {
	// A trust store may hold the roots of several deployments of one name.
	subject := pkix.Name{Organization: []string{"Lipari"}, CommonName: fmt.Sprintf("%s authority %s", deployment, rand.Text()[:8])}
	root := &x509.Certificate{
		Subject: subject, NotBefore: now.Add(-24 * time.Hour), NotAfter: now.AddDate(authorityYears, 0, 0),
		BasicConstraintsValid: true, IsCA: true, MaxPathLenZero: true,
		KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageCRLSign, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	der, err := x509.CreateCertificate(rand.Reader, root, root, key.Public(), key)
	if err != nil {
		return nil, err
	}
	root, err = x509.ParseCertificate(der)
	return Chain{root}, err
}
