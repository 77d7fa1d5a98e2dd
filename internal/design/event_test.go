package design

import (
	"strings"
	"testing"
)

func TestEverySpellingOfAnEventIsTheSameUse(t *testing.T) {
	const want = "    use: {inbox: inbox, on_up: up}\n    set:\n      on_up.suffix: '.jpg'\n"
	for _, body := range []string{
		"use: inbox, on: {up: {suffix: .jpg}}",
		"use: [inbox], on: [up], set: {on_up.suffix: .jpg}",
		"use: [Inbox], On: [{UP: {From: up, Suffix: .jpg}}]",
		"use: {inbox: inbox}, on: {up: up}, set: {on_up.suffix: .jpg}",
		"use: {inbox: inbox, on_up: up}, set: {on_up.suffix: .jpg}",
	} {
		d, err := Parse("d.yaml", []byte("services: {f: {"+body+"}}"))
		if err != nil {
			t.Errorf("%s: %v", body, err)
		} else if text := string(d.Marshal()); !strings.HasSuffix(text, want) {
			t.Errorf("%s is written as:\n%s", body, text)
		}
	}
}

func TestAnEventIsGivenOnlyOnce(t *testing.T) {
	for body, want := range map[string]string{
		"on: [up, up]": "d.yaml:1:25: this name is repeated",
		"on: {up: {suffix: a}}, set: {on_up.suffix: b}": `d.yaml:1:26: this is also given under "set"`,
	} {
		if _, err := Parse("d.yaml", []byte("services: {f: {"+body+"}}")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: the error is %v, want %s", body, err, want)
		}
	}
}
