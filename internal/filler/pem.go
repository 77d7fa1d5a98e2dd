package filler

import (
	"crypto"
	"fmt"
	"time"

	"github.com/lipari-deploy/lipari/internal/certificate"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/secret"
)

// keyOf returns the key of a certificate's slot, which is nil if it is empty, and whether it is known.
func (f *filling) keyOf(sl slot) (crypto.Signer, bool) {
	sibling := sl.name()[:len(sl.name())-len(sl.variable.Name)] + sl.variable.Key
	value, known := f.values.Get(sibling)
	key, _ := certificate.ReadKey(value.Text.Reveal()) // it was parsed when it was filled
	return key, known
}

// generatePEM makes up a key or an authority. One made earlier stays, unless its key has changed.
func (f *filling) generatePEM(sl slot, previous Value) Value {
	text, err := previous.Text.Reveal(), error(nil)
	if sl.variable.PEM == knowledgebase.PEMKey {
		if text == "" {
			text, err = certificate.NewKey()
		}
	} else if key, _ := f.keyOf(sl); key == nil {
		return Value{Origin: Missing}
	} else if chain, _ := certificate.ReadChain(text); chain == nil || !chain.Fits(key) {
		chain, err = certificate.NewAuthority(key, f.design.Name, time.Now())
		text = chain.String()
	}
	if err != nil {
		f.problems.Add(f.position(sl.service), fmt.Sprintf("cannot make up %s: %v", sl.name(), err), "")
		return Value{Origin: Missing}
	}
	return Value{Text: secret.New(text), Origin: FromGenerator}
}

// checkPEM reports a certificate that could not serve.
func (f *filling) checkPEM(sl slot, value Value) {
	v := sl.variable
	if v.Key == "" || value.Origin == Missing {
		return
	}
	at := f.position(sl.service)
	if setting := settingFor(sl); setting != nil {
		at = setting.ValueAt
	}
	key, known := f.keyOf(sl)
	chain, _ := certificate.ReadChain(value.Text.Reveal())
	switch {
	case !known:
	case chain == nil && key != nil:
		f.problems.Add(at, fmt.Sprintf("%s has a %s but no %s", sl.service.Name, v.Key, v.Name), "set both or neither")
	case chain != nil && key == nil:
		f.problems.Add(at, sl.name()+" needs its key", fmt.Sprintf("set %s, which may name the same file", v.Key))
	case chain != nil && !chain.Fits(key):
		f.problems.Add(at, fmt.Sprintf("%s does not match the key in %s", sl.name(), v.Key), "give the key with which the certificate was requested")
	}
	if chain == nil {
		return
	}
	// One that has expired in use must not stand in the way of a repair.
	if previous, _ := f.Previous.Get(sl.name()); previous.Text.Reveal() != value.Text.Reveal() {
		if err := chain.CheckTime(time.Now()); err != nil {
			f.problems.Add(at, fmt.Sprintf("%s %v", sl.name(), err), "give one that is valid now")
		}
	}
	if v.PEM == knowledgebase.PEMAuthority {
		if !chain[0].IsCA {
			f.problems.Add(at, sl.name()+" is not the certificate of an authority", "give one that may sign others")
		}
	} else if err := chain.CheckNames(sl.service.Domains()); err != nil {
		f.problems.Add(at, fmt.Sprintf("%s %v", sl.name(), err), "give one that holds every domain")
	}
}
