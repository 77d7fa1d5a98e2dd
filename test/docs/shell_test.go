package docs

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"
)

// A call is one simple command of a script.
type call struct {
	// words have their quotes taken off. An expansion stays as "$".
	words []string
	// output is the file that gets standard output, or empty.
	output string
	// status is the exit status that the line's comment promises.
	status int
	// elsewhere means that the script has by now set a variable which may point lipari at a server.
	elsewhere bool
}

var promisedStatus = regexp.MustCompile(`#.*exit status (\d)`)

func parseScript(t *testing.T, script string) (calls []call) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		t.Fatalf("it is no shell script: %v", err)
	}
	lines, elsewhere := strings.Split(script, "\n"), false
	syntax.Walk(file, func(node syntax.Node) bool {
		statement, ok := node.(*syntax.Stmt)
		if !ok {
			return true
		}
		line := lines[statement.Pos().Line()-1]
		elsewhere = elsewhere || strings.Contains(line, "LIPARI_") && strings.Contains(line, "=")
		simple, ok := statement.Cmd.(*syntax.CallExpr)
		if !ok || len(simple.Args) == 0 {
			return true
		}
		c := call{elsewhere: elsewhere}
		for _, word := range simple.Args {
			c.words = append(c.words, literal(word.Parts))
		}
		for _, redirect := range statement.Redirs {
			if redirect.Op == syntax.RdrOut && redirect.N == nil {
				c.output = literal(redirect.Word.Parts)
			}
		}
		if promise := promisedStatus.FindStringSubmatch(line); promise != nil {
			c.status, _ = strconv.Atoi(promise[1])
		}
		calls = append(calls, c)
		return true
	})
	return calls
}

func literal(parts []syntax.WordPart) (text string) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text += part.Value
		case *syntax.SglQuoted:
			text += part.Value
		case *syntax.DblQuoted:
			text += literal(part.Parts)
		default:
			text += "$"
		}
	}
	return text
}

// lipariWords returns what follows the program's name, if the call is one of lipari.
func (c call) lipariWords() ([]string, bool) {
	words := c.words
	if words[0] == "sudo" && len(words) > 1 {
		words = words[1:]
		if strings.HasPrefix(words[0], "-") && strings.HasSuffix(words[0], "u") && len(words) > 2 {
			words = words[2:]
		}
	}
	return words[1:], path.Base(words[0]) == "lipari"
}

// A shell takes the calls of one block in turn. Only lipari is ever started, and never through a real shell.
type shell struct {
	*sandbox
	// parseOnly is set for a block of which no line may run.
	parseOnly   bool
	ran, passed int
}

func (s *shell) script(t *testing.T, script string) (printed string) {
	for _, c := range parseScript(t, script) {
		printed += s.call(t, c)
	}
	return printed
}

func (s *shell) call(t *testing.T, c call) string {
	line := strings.Join(c.words, " ")
	// "make run DESIGN=FILE" builds, and then does this.
	if file, ok := strings.CutPrefix(line, "make run DESIGN="); ok {
		c.words = []string{"lipari", "up", file}
	}
	words, isLipari := c.lipariWords()
	switch {
	case c.words[0] == "cd" && len(c.words) == 2 && filepath.IsLocal(c.words[1]):
		s.dir = filepath.Join(s.dir, c.words[1])
		return ""
	case !isLipari:
		if err := checkSources(t, c.words); err != nil {
			t.Errorf("%s: %v", line, err)
		}
		s.passed++
		return ""
	}
	cmd, err := parseCommand(words)
	if err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	words = rehearsal(cmd, words, s.dir)
	excused := slices.ContainsFunc(linesOnlyParsed, func(part string) bool { return strings.Contains(line, part) })
	if words == nil || excused || s.parseOnly || c.elsewhere || c.words[0] == "sudo" {
		s.passed++
		return ""
	}
	s.prepare(t, words, cmd.Name() == "up" || cmd.Name() == "new")
	printed := s.lipari(t, c.status, words...)
	s.ran++
	if filepath.IsLocal(c.output) {
		s.write(t, c.output, printed)
	}
	return printed
}

// prepare runs the scripts under needs/ that the words name. Once a block has deployed something
// itself, it gets no deployment made for it.
func (s *shell) prepare(t *testing.T, words []string, deploys bool) {
	for _, word := range words {
		script, found := s.needs[word]
		delete(s.needs, word)
		isDeployment := strings.HasPrefix(script, "lipari up "+word+".yaml")
		if found && (!isDeployment || !s.deployed) {
			deployed := s.deployed
			setup := &shell{sandbox: s.sandbox}
			if setup.script(t, script); setup.verdict() != run {
				t.Fatalf("needs/%s has a line that may not run", word)
			}
			s.deployed = deployed
		}
	}
	s.deployed = s.deployed || deploys
}

func (s *shell) verdict() verdict {
	switch {
	case s.ran == 0:
		return parsed
	case s.passed > 0:
		return partlyRun
	}
	return run
}

// transcript runs the lines that start with "$ ", and compares what they print with the others. In
// those, "…" stands for any text, and the amount of white space does not count.
func (s *shell) transcript(t *testing.T, text string) {
	for _, exchange := range regexp.MustCompile(`(?m)^\$ `).Split(text, -1)[1:] {
		command, shown, _ := strings.Cut(exchange, "\n")
		before := s.passed
		printed := s.script(t, command)
		if s.passed == before && shown != "" && !shows(shown, printed) {
			t.Errorf("%s printed this; write … for what varies or is left out:\n%s", command, printed)
		}
	}
}

func shows(shown, printed string) bool {
	pieces := strings.Split(shown, "…")
	for i, piece := range pieces {
		pieces[i] = regexp.QuoteMeta(squeeze(piece))
	}
	return regexp.MustCompile("^" + strings.Join(pieces, ".*") + "$").MatchString(squeeze(printed))
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }
