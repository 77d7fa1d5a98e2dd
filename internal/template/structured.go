package template

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// Mentions tells whether the template may use a chain of fields: it names that, a part of it, or
// what holds it.
func (t *Template) Mentions(chain ...string) bool {
	return slices.ContainsFunc(t.Fields(), func(field []string) bool {
		n := min(len(field), len(chain))
		return slices.Equal(field[:n], chain[:n])
	})
}

// toJSON writes a single value, a list or a map.
func toJSON(value any) (string, error) {
	switch value.(type) {
	case []string, map[string]string:
	default:
		if _, _, err := scalar(value); err != nil {
			return "", err
		}
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return strings.TrimSuffix(out.String(), "\n"), err
}

// pick returns a member of a JSON object or an item of a JSON array: a string as it is, and anything
// else as JSON. What is not there is empty, as the text may be a placeholder.
func pick(key, text string) string {
	var object map[string]json.RawMessage
	var array []json.RawMessage
	var found json.RawMessage
	if json.Unmarshal([]byte(text), &object) == nil {
		found = object[key]
	} else if i, err := strconv.Atoi(key); err == nil && json.Unmarshal([]byte(text), &array) == nil && i >= 0 && i < len(array) {
		found = array[i]
	}
	var plain string
	if json.Unmarshal(found, &plain) == nil {
		return plain
	}
	return string(bytes.TrimSpace(found))
}

// token returns one of the parts between any of the separators, counting from 0, or "".
func token(separators string, index int, value any) (string, error) {
	text, _, err := scalar(value)
	parts := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) })
	if index < 0 || index >= len(parts) {
		return "", err
	}
	return parts[index], err
}
