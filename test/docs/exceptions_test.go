package docs

import (
	"slices"
	"strings"
	"testing"
)

// An exception is a block that is not run here. One of shell is still parsed.
type exception struct {
	// page and holds pick the blocks: those of the page that hold this text.
	page, holds string
	// test is "FILE NAME" of the test that reads the page and runs them. Without one, why is needed.
	test, why string
}

const tutorial = "test/authoring_test.go TestTheManualsFirstComponent"

var exceptions = []exception{
	{page: "docs/components.md", holds: "components/greeter", test: tutorial},
	{page: "docs/components.md", holds: "hello.yaml", test: tutorial},
	{page: "docs/agents.md", holds: "VirtualHost", why: "a part of Prosody's settings"},
	{page: "docs/architecture.md", holds: "front end ──", why: "a diagram"},
	{page: "docs/chat.md", holds: "/connect", why: "typed into Profanity"},
	{page: "docs/chat.md", holds: "me: Deploy", why: "Profanity's window"},
	{page: "docs/domains.md", holds: "wait for the DNS record", why: "the output of a run on a cloud"},
	{page: "docs/updates.md", holds: "Readings", why: "the output for real machines"},
}

// linesOnlyParsed picks, by a part of their text, command lines that the rest of their block runs without.
var linesOnlyParsed = []string{
	" latest ",              // a simulated machine sends no backup anywhere
	"export blog -o access", // nor can anyone log in to it
	"--to 12", "--run 2",    // they take a longer history
	"restore --state lipari-state",   // it asks for a passphrase
	"check examples/bank/first.yaml", // it exits 3, as the same line in policy.md says
}

func (e exception) picks(b block) bool { return b.page == e.page && strings.Contains(b.text, e.holds) }

func exceptionFor(b block) (exception, bool) {
	if i := slices.IndexFunc(exceptions, func(e exception) bool { return e.picks(b) }); i >= 0 {
		return exceptions[i], true
	}
	return exception{}, false
}

func TestExceptionsNameBlocksAndTestsThatExist(t *testing.T) {
	var blocks []block
	for _, p := range pages(t) {
		blocks = append(blocks, p.blocks...)
	}
	for _, e := range exceptions {
		if !slices.ContainsFunc(blocks, e.picks) {
			t.Errorf("no block of %s holds %q; remove the exception", e.page, e.holds)
		}
		if file, name, named := strings.Cut(e.test, " "); named {
			_, body, _ := strings.Cut(read(t, repository, file), "\nfunc "+name+"(")
			if body, _, _ = strings.Cut(body, "\n}\n"); !strings.Contains(body, e.page) {
				t.Errorf("%s has no %s that reads %s", file, name, e.page)
			}
		} else if e.why == "" || e.test != "" {
			t.Errorf(`the exception for %q needs a test, as "FILE NAME", or a reason`, e.holds)
		}
	}
	for _, line := range linesOnlyParsed {
		if !slices.ContainsFunc(blocks, func(b block) bool { return strings.Contains(b.text, line) }) {
			t.Errorf("no block holds %q; remove the exception", line)
		}
	}
}
