package knowledgebase

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/certificate"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// PEM says that a variable holds a key or certificates. An empty value stands for none.
type PEM string

// What a variable can hold as PEM.
const (
	PEMKey         PEM = "key"         // a private key, which is a secret
	PEMCertificate PEM = "certificate" // the chain for the service's domains
	PEMAuthority   PEM = "authority"   // that of an authority
)

// readPEM gives a variable that holds PEM its type.
func readPEM(v *Variable, fields yamlfile.Fields) {
	v.PEM = PEM(fields.Get("pem").OneOf(string(PEMKey), string(PEMCertificate), string(PEMAuthority)))
	v.Key = fields.Get("key").Name()
	if v.PEM != "" && fields.Get("type").Given() {
		fields.Get("type").Fail(`"pem" decides the type`, "remove this")
	}
	switch {
	case v.PEM == PEMKey:
		v.Type = Secret
	case v.PEM != "":
		v.Type = Lines
	}
	if v.Key != "" && (v.PEM == "" || v.PEM == PEMKey) {
		fields.Get("key").Fail("only a certificate or an authority has a key", `add "pem: certificate", or remove this`)
	}
}

// generable reports whether Lipari can make up a value.
func (v *Variable) generable() bool { return v.Type == Secret || v.PEM == PEMAuthority && v.Key != "" }

// checkKey reports a variable whose key is not among those before it.
func checkKey(v Variable, earlier []Variable, at yamlfile.Node) {
	if v.Key != "" && !slices.ContainsFunc(earlier, func(key Variable) bool { return key.Name == v.Key && key.PEM == PEMKey }) {
		at.Fail(fmt.Sprintf("the key %q is not among the variables before this one", v.Key), `define it first, with "pem: key"`)
	}
}

func (p PEM) parse(text string) (string, error) {
	if strings.TrimSpace(text) == "" {
		return "", nil
	}
	if p != PEMKey {
		chain, err := certificate.ReadChain(text)
		return chain.String(), err
	}
	key, err := certificate.ReadKey(text)
	if err != nil {
		return "", err
	}
	return certificate.FormatKey(key)
}
