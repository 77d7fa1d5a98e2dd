package spec_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/solver"
	"github.com/lipari-deploy/lipari/internal/spec"
)

// asWritten knows every name but "missing", and has three machines.
type asWritten struct{}

func (asWritten) Count(thing spec.Thing) (solver.Sum, error) {
	if thing.Type == "missing" {
		return nil, errors.New("there is no such type")
	}
	return solver.Sum{{Weight: 1, Of: solver.Instances{Service: thing.Type + thing.Port + thing.Repository + thing.Package}}}, nil
}

func (asWritten) Machines(f spec.Filter) (spec.Pool, error) {
	return spec.Pool{Classes: append(f.Names, f.Repositories...), Size: 3}, nil
}

func (asWritten) Variable(string) error { return nil }

func compile(text string) (string, error) {
	s, err := spec.Parse(text)
	if err != nil {
		return "", err
	}
	formula, err := s.Compile(asWritten{})
	return fmt.Sprintf("%#v", formula), err
}

func TestSpellingsAndGroupingMeanTheSame(t *testing.T) {
	for _, same := range [][]string{
		{"#a=1 or #b=1 and #c=1", "(#a = 1 || #b = 1) && #c = 1", "#a=1 | #b=1 & (#c=1)"},
		{"#a>0 => #b>0", "#a>0->#b>0", "#a>0 impl #b>0", "!#a>0 or #b>0"},
		{"2*(#nfs-server+3) >= #b", `#"nfs-server"*2-#b >= 0-6`, "(#(nfs-server)) * (3-1) + 6 >= (#b)"},
		{"everywhere(#T:on <= 1)", "#(_){_ : !#T:on <= 1} = 0"},
		{"at{u@h.example, m-2}(#@a/b > 0)", "#(ram > 1; cpu = 2){u@h.example or m-2 : !(#@a/b > 0)} = 0"},
		{"#(r, p(= 1:2+b~c)) = x", "\r\n#(\"r\",\"p(= 1:2+b~c)\")\t= x\r\n"},
	} {
		want, _ := compile(same[0])
		for _, text := range same {
			if got, err := compile(text); err != nil || got != want {
				t.Errorf("%s\ngot  %s, %v\nwant %s", text, got, err, want)
			}
		}
	}
}

func TestFaultsAreNamedWithTheirPlace(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "1:1: expected a number or a count such as #name, found the end",
		"#a > 0 and\n  #é 3":                `2:6: expected a comparison (<, <=, =, >=, > or !=), found "3"`,
		"#a > 0 #b > 0":                     `1:8: expected "and", "or", "implies" or the end, found "#"`,
		"(#a > 0":                           `1:8: expected ")", found the end`,
		"not #a > 0":                        `1:1: write "!" for "not"`,
		"#a * #b > 0":                       "1:4: one side of * must be a number",
		"#a > 99999999999999999999":         "1:6: the number is above the limit",
		"9999999 * 9999999 > #a":            "1:1: the product is above the limit",
		`#"a > 0`:                           "1:2: expected a name and a closing quote",
		"everywhere(everywhere(true))":      "1:12: what is said of one machine cannot speak of other machines",
		"true and #missing = 1":             "1:11: there is no such type",
		strings.Repeat("(", 500):            "1:101: this is nested more than 100 deep",
		strings.Repeat(" ", spec.MaxSize+1): "1:1: the specification is longer than 1 MiB",
	} {
		if _, err := compile(text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

func TestConjunctsKeepTheirWordsAndLines(t *testing.T) {
	s, err := spec.Parse("(#a = 1) or #b = 1\nand (#c = 1 and\n everywhere(#d\n< 2))")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, part := range s.Conjuncts() {
		got = append(got, fmt.Sprint(part.Line(), " ", part))
	}
	if want := "1 (#a = 1) or #b = 1; 2 #c = 1; 3 everywhere(#d < 2)"; strings.Join(got, "; ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("#a >= 2 * (#b - x) and !(#@p = 1 => true) or #(r, p(= 1)) != 0")
	f.Add(`at{m, "n"}(#T:s <= x) & #(ram >= 2; cpu < 4){r or s : #a > 0} = 1 -> everywhere(TRUE)`)
	f.Fuzz(func(t *testing.T, text string) {
		s, err := spec.Parse(text)
		if err == nil {
			for _, part := range s.Conjuncts() {
				if _, err := spec.Parse(part.String()); err != nil {
					t.Fatalf("the part %q does not parse: %v", part, err)
				}
			}
			_, err = s.Compile(asWritten{})
		}
		if at, ok := errors.AsType[*spec.Error](err); err != nil && (!ok || at.Line < 1 || at.Line > 1+strings.Count(text, "\n")) {
			t.Fatalf("%v has no place in the text", err)
		}
	})
}
