// Package filler gives every variable of a deployment its value, and says where each came from.
package filler

import (
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/secret"
)

// An Origin says where a value comes from.
type Origin string

// The origins, in the order in which they are tried.
const (
	FromDesign     Origin = "design"
	FromAnswer     Origin = "answer"
	FromSuggestion Origin = "suggestion"
	FromDefault    Origin = "default"
	FromGenerator  Origin = "generator"
	FromRunTime    Origin = "run time"
	Missing        Origin = "missing"
)

// A Value belongs to a service's variable, or passes through one of its requirements.
type Value struct {
	// Name is SERVICE.VARIABLE or SERVICE.REQUIREMENT.NAME.
	Name string
	// Text is empty while the origin is FromRunTime or Missing.
	Text secret.Text
	// Secret says that Text must never be shown.
	Secret bool
	// Size says that Text is a number of bytes.
	Size   bool
	Origin Origin
	// From is the service that suggests or returns the value, or the environment variable or file
	// that the design read it from.
	From string
	// Question asks for another value. It is empty for one that is known only at run time.
	Question design.Question
}

// Values holds the values of a deployment, in the order of its services.
type Values struct {
	list     []Value
	index    map[string]int
	archives map[string][]byte
}

// NewValues gathers values that were kept from an earlier Fill.
func NewValues(list []Value) *Values {
	v := &Values{index: make(map[string]int, len(list)), archives: map[string][]byte{}}
	for _, value := range list {
		v.add(value)
	}
	return v
}

func (v *Values) add(value Value) {
	v.index[value.Name] = len(v.list)
	v.list = append(v.list, value)
}

// All lists the values. A nil *Values has none.
func (v *Values) All() []Value {
	if v == nil {
		return nil
	}
	return v.list
}

// Get returns the named value, and whether it is known before the run.
func (v *Values) Get(name string) (Value, bool) {
	if v == nil {
		return Value{}, false
	}
	i, found := v.index[name]
	if !found {
		return Value{}, false
	}
	value := v.list[i]
	return value, value.Origin != Missing && value.Origin != FromRunTime
}
