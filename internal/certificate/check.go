package certificate

import (
	"cmp"
	"crypto"
	"errors"
	"fmt"
	"strings"
	"time"
)

// Fits reports whether the chain's first certificate is for the key.
func (c Chain) Fits(key crypto.Signer) bool {
	public, ok := key.Public().(interface{ Equal(crypto.PublicKey) bool })
	return ok && public.Equal(c[0].PublicKey)
}

// CheckTime returns an error, to follow the chain's name, unless its first certificate is valid now.
func (c Chain) CheckTime(now time.Time) error {
	const layout = "2006-01-02 15:04 UTC"
	switch {
	case now.After(c[0].NotAfter):
		return errors.New("expired on " + c[0].NotAfter.UTC().Format(layout))
	case now.Before(c[0].NotBefore):
		return errors.New("is not valid until " + c[0].NotBefore.UTC().Format(layout))
	}
	return nil
}

// CheckNames returns an error, to follow the chain's name, unless a browser takes it for every name.
func (c Chain) CheckNames(names []string) error {
	for _, name := range names {
		if c[0].VerifyHostname(name) == nil {
			continue
		}
		if len(c[0].DNSNames) == 0 {
			return fmt.Errorf("is not for %s: it has no subject alternative names, and browsers read no others", name)
		}
		return fmt.Errorf("is not for %s, but for %s", name, strings.Join(c[0].DNSNames, ", "))
	}
	return nil
}

// Summary describes the certificates in a text in one line. It returns any other text as it is.
func Summary(text string) string {
	if !strings.HasPrefix(text, "-----BEGIN CERTIFICATE-----") {
		return text
	}
	chain, err := ReadChain(text)
	if err != nil {
		return text
	}
	subject := cmp.Or(strings.Join(chain[0].DNSNames, ", "), chain[0].Subject.CommonName)
	return fmt.Sprintf("certificate of %s, until %s", subject, chain[0].NotAfter.UTC().Format(time.DateOnly))
}
