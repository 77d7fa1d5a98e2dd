package zephyrus

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Map is a JSON object, or in the oldest dialect a list of [key, value].
type Map[V any] map[string]V

// UnmarshalJSON reads either form.
func (m *Map[V]) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*map[string]V)(m))
	}
	var pairs [][]json.RawMessage
	if err := json.Unmarshal(data, &pairs); err != nil {
		return err
	}
	*m = make(Map[V], len(pairs))
	for _, pair := range pairs {
		var key string
		var value V
		if len(pair) != 2 || json.Unmarshal(pair[0], &key) != nil {
			return fmt.Errorf("%.60s is not a list of [name, value]", oneLine(data))
		}
		if err := json.Unmarshal(pair[1], &value); err != nil {
			return err
		}
		(*m)[key] = value
	}
	return nil
}

// Keys returns the keys in order.
func (m Map[V]) Keys() []string { return slices.Sorted(maps.Keys(m)) }

func oneLine(data []byte) string { return strings.Join(strings.Fields(string(data)), " ") }

// Arity is a number of bindings.
type Arity int

// Infinite is the arity of a port that serves any number of bindings.
const Infinite Arity = 1_000_000_000

// UnmarshalJSON reads 3, "3", ["FiniteProvide", 3], and the spellings of infinity.
func (a *Arity) UnmarshalJSON(data []byte) error {
	text := string(data)
	var tagged []json.RawMessage
	if data[0] == '[' && json.Unmarshal(data, &tagged) == nil && len(tagged) == 2 && string(tagged[0]) == `"FiniteProvide"` {
		text = string(tagged[1])
	}
	switch text = strings.ToLower(strings.Trim(text, `"`)); text {
	case "inf", "infinity", "infinite", "infiniteprovide":
		*a = Infinite
		return nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 {
		return fmt.Errorf("%.60s is not an arity: write a whole number from 0, or \"infinite\"", oneLine(data))
	}
	*a = min(Arity(n), Infinite)
	return nil
}

// MarshalJSON writes a number, or "infinite".
func (a Arity) MarshalJSON() ([]byte, error) {
	if a >= Infinite {
		return []byte(`"infinite"`), nil
	}
	return strconv.AppendInt(nil, int64(a), 10), nil
}

// A PackageName is a package of one repository.
type PackageName struct {
	Repository string `json:"repository"`
	Package    string `json:"package"`
}

// UnmarshalJSON reads an object, or [repository, package].
func (p *PackageName) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		type plain PackageName
		return json.Unmarshal(data, (*plain)(p))
	}
	var pair []string
	if json.Unmarshal(data, &pair) != nil || len(pair) != 2 {
		return fmt.Errorf("%.60s is not [repository, package]", oneLine(data))
	}
	p.Repository, p.Package = pair[0], pair[1]
	return nil
}
