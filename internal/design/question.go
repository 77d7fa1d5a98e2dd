package design

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
)

// A QuestionKind says what sort of answer a question takes.
type QuestionKind string

// The kinds of question.
const (
	AskOne    QuestionKind = "one"    // one of Choices
	AskMany   QuestionKind = "many"   // any of Choices, separated by commas; "" is none
	AskNumber QuestionKind = "number" // a whole number from Min to Max
	AskText   QuestionKind = "text"   // one line
	AskLines  QuestionKind = "lines"  // any number of lines
	AskSecret QuestionKind = "secret" // one line that must not be shown
)

// A Question asks for one part of a design, or for one value. Front ends only render it.
type Question struct {
	// ID stays the same for the same question, whatever was answered before.
	ID      string       `json:"id"`
	Kind    QuestionKind `json:"kind"`
	Text    string       `json:"text"`
	Help    string       `json:"help,omitempty"`
	Choices []Choice     `json:"choices,omitempty"`
	Default string       `json:"default,omitempty"`
	Min     int          `json:"min,omitempty"`
	Max     int          `json:"max,omitempty"`
	// Parse, if set, checks a typed answer and returns its usual spelling.
	Parse func(string) (string, error) `json:"-"`
}

// A Choice is one possible answer, and what it means.
type Choice struct {
	Value string `json:"value"`
	Label string `json:"label"`
	Help  string `json:"help,omitempty"`
}

// Accept checks an answer as a person typed it, and returns its usual spelling. A choice can be
// given by its value, its label or its number. An empty answer means the default, except for
// AskMany, where it means none.
func (q *Question) Accept(answer string) (string, error) {
	if q.Kind == AskMany {
		return q.acceptMany(answer)
	}
	if answer == "" || q.Kind != AskSecret && strings.TrimSpace(answer) == "" {
		answer = q.Default
	}
	switch {
	case answer == "":
		return "", errors.New("an answer is needed")
	case q.Kind == AskOne:
		return q.choose(answer)
	case q.Kind == AskNumber:
		n, err := strconv.Atoi(strings.TrimSpace(answer))
		if err != nil || n < q.Min || n > q.Max {
			return "", fmt.Errorf("give a whole number from %d to %d", q.Min, q.Max)
		}
		return strconv.Itoa(n), nil
	case q.Parse != nil:
		return q.Parse(answer)
	}
	return answer, nil
}

func (q *Question) acceptMany(answer string) (string, error) {
	var picked []string
	for part := range strings.SplitSeq(answer, ",") {
		if part = strings.TrimSpace(part); part == "" || strings.EqualFold(part, "none") {
			continue
		}
		value, err := q.choose(part)
		if err != nil {
			return "", err
		}
		picked = append(picked, value)
	}
	var ordered []string
	for _, c := range q.Choices {
		if slices.Contains(picked, c.Value) {
			ordered = append(ordered, c.Value)
		}
	}
	return strings.Join(ordered, ","), nil
}

func (q *Question) choose(answer string) (string, error) {
	answer = strings.TrimSpace(answer)
	values := make([]string, len(q.Choices))
	for i, c := range q.Choices {
		if strings.EqualFold(answer, c.Value) || strings.EqualFold(answer, c.Label) {
			return c.Value, nil
		}
		values[i] = c.Value
	}
	if n, err := strconv.Atoi(answer); err == nil && n >= 1 && n <= len(values) {
		return values[n-1], nil
	}
	return "", fmt.Errorf("%q is not one of the choices; %s", answer, diag.Suggest(answer, values))
}
