// Package certificate reads keys and certificates as people have them, checks them, and makes a
// private authority. No error quotes a key.
package certificate

import (
	"bytes"
	"crypto"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	leastRSABits = 2048
	maxChain     = 20
)

// blocks finds the PEM blocks in a text, also where pasting indented them or lost their line ends.
func blocks(text string) ([]pem.Block, error) {
	var found []pem.Block
	for _, part := range strings.Split(text, "-----BEGIN ")[1:] {
		kind, rest, _ := strings.Cut(part, "-----")
		body, _, closed := strings.Cut(rest, "-----END ")
		if strings.Contains(body, "Proc-Type:") {
			found = append(found, pem.Block{Type: "ENCRYPTED " + kind})
			continue
		}
		data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(strings.ReplaceAll(body, `\n`, " ")), ""))
		if !closed || err != nil {
			return nil, errors.New("must be whole, but a part of it is cut short or damaged")
		}
		found = append(found, pem.Block{Type: kind, Bytes: data})
	}
	return found, nil
}

// ReadKey finds the one private key in a PEM text. The error reads "must ...".
func ReadKey(text string) (crypto.Signer, error) {
	all, err := blocks(text)
	if err != nil {
		return nil, err
	}
	keys := slices.DeleteFunc(all, func(b pem.Block) bool { return !strings.HasSuffix(b.Type, "PRIVATE KEY") })
	switch {
	case len(keys) != 1:
		return nil, fmt.Errorf(`must hold one private key in PEM form ("BEGIN PRIVATE KEY"), and holds %d; write {file: PATH} for a file`, len(keys))
	case strings.HasPrefix(keys[0].Type, "ENCRYPTED"):
		return nil, errors.New(`must have no passphrase; "openssl pkey -in OLD -out NEW" removes it`)
	}
	key := parseKey(keys[0].Bytes)
	if key == nil {
		return nil, errors.New("must be an RSA, ECDSA or Ed25519 key as OpenSSL writes it")
	}
	if key, isRSA := key.(*rsa.PrivateKey); isRSA && key.N.BitLen() < leastRSABits {
		return nil, fmt.Errorf("must have at least %d bits", leastRSABits)
	}
	return key, nil
}

func parseKey(der []byte) crypto.Signer {
	if key, err := x509.ParsePKCS1PrivateKey(der); err == nil {
		return key
	}
	if key, err := x509.ParseECPrivateKey(der); err == nil {
		return key
	}
	key, _ := x509.ParsePKCS8PrivateKey(der)
	signer, _ := key.(crypto.Signer)
	return signer
}

// FormatKey writes a key as PKCS #8.
func FormatKey(key crypto.Signer) (string, error) {
	der, err := x509.MarshalPKCS8PrivateKey(key)
	return encode("PRIVATE KEY", der), err
}

func encode(kind string, der []byte) string {
	return strings.TrimSpace(string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})))
}

// A Chain is a certificate, followed by its issuer and so on.
type Chain []*x509.Certificate

// String writes the chain as PEM.
func (c Chain) String() string {
	texts := make([]string, len(c))
	for i, link := range c {
		texts[i] = encode("CERTIFICATE", link.Raw)
	}
	return strings.Join(texts, "\n")
}

// ReadChain finds the certificates in a PEM text and puts them in order. It leaves out all else,
// such as a key in the same file. The error reads "must ...".
func ReadChain(text string) (Chain, error) {
	all, err := blocks(text)
	if err != nil {
		return nil, err
	}
	var loose Chain
	for _, block := range all {
		if block.Type != "CERTIFICATE" {
			continue
		}
		c, err := x509.ParseCertificate(block.Bytes)
		if err != nil {
			return nil, fmt.Errorf("must hold sound certificates: %w", err)
		}
		if !slices.ContainsFunc(loose, c.Equal) {
			loose = append(loose, c)
		}
		if len(loose) > maxChain {
			return nil, fmt.Errorf("must hold at most %d certificates", maxChain)
		}
	}
	has := func(kind string) bool {
		return slices.ContainsFunc(all, func(b pem.Block) bool { return strings.HasSuffix(b.Type, kind) })
	}
	switch {
	case len(loose) > 0:
		return order(loose)
	case has("REQUEST"):
		return nil, errors.New("must be the certificate that the authority sent back, not the request for it")
	case has("PKCS7"):
		return nil, errors.New(`must not be PKCS #7; "openssl pkcs7 -print_certs -in FILE" converts it`)
	}
	return nil, errors.New(`must hold a certificate in PEM form ("BEGIN CERTIFICATE"); write {file: PATH} for a file`)
}

func issued(parent, child *x509.Certificate) bool {
	return parent != child && bytes.Equal(parent.RawSubject, child.RawIssuer)
}

// order starts from the site's own certificate, or else from one that issued no other. Further
// certificates of an issuer, such as cross-signed ones, come last.
func order(loose Chain) (Chain, error) {
	first := slices.IndexFunc(loose, func(c *x509.Certificate) bool { return !c.IsCA })
	if first < 0 {
		first = max(0, slices.IndexFunc(loose, func(c *x509.Certificate) bool {
			return !slices.ContainsFunc(loose, func(child *x509.Certificate) bool { return issued(c, child) })
		}))
	}
	chain := Chain{loose[first]}
	for i := 0; i < len(chain); i++ {
		for _, c := range loose {
			if issued(c, chain[i]) && !slices.Contains(chain, c) {
				chain = append(chain, c)
			}
		}
	}
	if len(chain) == 1 && len(loose) > 1 {
		return nil, fmt.Errorf("must be one chain, but its first certificate is from %q, which none of the others is", chain[0].Issuer.CommonName)
	}
	return chain, nil
}
