package template

import (
	"strings"
	gotemplate "text/template"
)

// functions are those that a template may call, besides the ones built into text/template.
var functions = gotemplate.FuncMap{
	"word":       word,
	"identifier": identifier,
	"join":       join,
	"addresses":  addresses,
	"json":       toJSON,
	"pick":       pick,
	"token":      token,
	"fail":       func(why string) (string, error) { return "", Failure(why) },
}

// A bareWord is a safe word, written as it is in every format.
type bareWord string

// A sqlName is the unquoted name of a database, table or user.
type sqlName string

func word(value any) (bareWord, error) {
	text, _, err := scalar(value)
	if err == nil {
		text, err = requireSafeWord(text)
	}
	return bareWord(text), err
}

func identifier(value any) (sqlName, error) {
	text, _, err := scalar(value)
	if err == nil && (text == "" || hasControl(text)) {
		err = refusal("an SQL identifier cannot be empty or hold a control character")
	}
	return sqlName(text), err
}

// join takes its list last, so that it can end a pipeline.
func join(separator string, items []string) string {
	return strings.Join(items, separator)
}

func addresses(list any) ([]string, error) {
	var all []string
	switch list := list.(type) {
	case []Peer:
		for _, peer := range list {
			all = append(all, peer.Address)
		}
	case []Party:
		for _, party := range list {
			all = append(all, party.Address)
		}
	default:
		return nil, refusal("addresses takes .Peers or the providers of a requirement")
	}
	return all, nil
}
