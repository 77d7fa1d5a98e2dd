package app

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/diag"
)

// spellings holds, under one block as it is written back, the ways in which people write it.
var spellings = map[string][]string{
	`- workers: "*"`: {"- workers: *", "- workers: '*'", "- workers:\n  - set:", "- workers: [*]", "- workers:\n  - label: \"*\"", "- workers: *\n  invalidate: overload"},
	"- workers: [w1, w2]": {
		"- workers: w1, w2", "- workers:\n  - wrk: w1\n  - wrk: \"w2\"", "- workers:\n    w1\n    w2", "- workers:\n  w1\n  w2", "- workers :\n  - w1\n  w2",
	},
	"- workers: [{set: edge}]": {"- workers: *edge", "- workers:\n  - *edge", "- workers:\n  - label: \"*edge\"", "- workers:\n  - set: edge"},
	"- workers: [w]\n  affinity: [g, \"!h\"]": {
		"- workers: w\n  affinity: g, !h", "- workers: w\n  affinity: [g, !h]", "- workers: w\n  affinity:\n  - g\n  - !h",
		"- workers: w\n  affinity:\n  - g\n  - ! h # not with *these!", "- workers: w\n  affinity: [g, \"! h \"]", "- {workers: w, affinity: [g,!h]}",
	},
	"- workers: [w]\n  affinity: [\"!h\", g]": {"- workers: w\n  affinity: !h, g", "- workers: w\n  affinity: [!h, g]"},
	"- workers: [w]\n  invalidate: {capacity_used: 50%}": {
		"- workers: w\n  invalidate: capacity_used 50%", "- workers: w\n  invalidate: capacity_used: 50%", "- workers: w\n  invalidate:\n  - capacity_used: 50",
		"- workers: w\n  invalidate:\n  - capacity_used 50%", "- workers: w\n  invalidate:\n    capacity_used: 50 %",
	},
	"- workers: [w]\n  controller: c\n  topology_tolerance: none": {"- controller: c\n  topology_tolerance: none\n- workers: w"},
}

func underTag(block string) string {
	return "- t:\n    " + strings.ReplaceAll(block, "\n", "\n    ") + "\n"
}

var layouts = []string{
	"- t:\n  - workers: w\n  followup: fail",
	"- t:\n    - workers: w\n    followup: fail",
	"- t:\n    - workers: w\n    - followup: fail",
	"- t:\n    - workers: w\n      followup: fail",
	"- followup: fail\n  t:\n  - workers: w",
	"t:\n  - workers: w\n  followup: fail",
	"t:\n- workers: w\nfollowup: fail",
	"t:\n  blocks:\n  - workers: w\n  followup: fail",
	"\ufeff---\r\n- t:\r\n  - workers: w\r\n  followup: Fail\r\n",
	"- x-all: &all [w]\n- t:\n  - workers: *all\n  followup: fail",
	`[{"t": [{"workers": ["w"]}], "followup": "fail"}]`,
}

func reads(t *testing.T, text, want string) {
	t.Helper()
	if s, err := Parse("f", []byte(text)); err != nil || s.String() != want {
		t.Errorf("%s\nreads as\n%v%v\nwant\n%s", text, s, err, want)
	}
}

func TestEverySpellingMeansWhatThePapersMean(t *testing.T) {
	for want, forms := range spellings {
		for _, form := range forms {
			reads(t, underTag(form), underTag(want))
		}
	}
	for _, layout := range layouts {
		reads(t, layout, "- t:\n    - workers: [w]\n  followup: fail\n")
	}
}

func TestFaultsAreNamedAtTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                       "f:1:1: the file is empty",
		"[]":                     "f:1:1: the script has no tags",
		"- t:\n  followup: fail": `f:1:3: the tag "t" has no blocks`,
		underTag("- workers:"):   `f:2:7: "workers" is empty`,
		underTag("- workers: w\n- affinity: [a]"):                    "f:3:7: this block has no workers",
		underTag("- workers: w\n  afinity: [a]"):                     `f:3:7: unknown key "afinity"; did you mean "affinity"?`,
		underTag("- workers: w\n  affinity: [!]"):                    "f:3:18: a tag is missing",
		underTag("- workers: w\n  affinity: !a !b"):                  `f:3:17: "a !b" is not a name`,
		underTag("- workers: [!w]"):                                  `f:2:17: "!w" is not a name`,
		underTag("- workers: w\n  strategy: min_latency"):            "f:3:17: min_latency belongs to cAPP",
		underTag("- workers: w\n  invalidate: {max_latency: 5}"):     "f:3:20: max_latency belongs to cAPP",
		underTag("- workers: w\n  invalidate: {capacity_used: 0.8}"): "f:3:20: capacity_used takes a whole number",
		underTag("- workers: w\nfollowup: maybe"):                    `f:3:15: "followup" cannot be "maybe"`,
		underTag("- workers: w\n- controller: c"):                    "f:3:7: this controller has no workers",
		underTag("- workers: w") + "  folowup: fail":                 `f:3:3: unknown key "folowup" beside a tag; did you mean "followup"?`,
		underTag("- workers: w") + underTag("- workers: w"):          `f:3:3: the tag "t" is repeated`,
		strings.Repeat("#", MaxFileSize+1):                           "f: the script is larger than the limit",
	} {
		if _, err := Parse("f", []byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.200s\ngives %v\nwant %s", text, err, want)
		}
	}
}

func TestPublishedScripts(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(os.Getenv("LIPARI_SHARED"), "corpus/policy/*/*.yml"))
	if len(files) == 0 {
		t.Skip("LIPARI_SHARED has no corpus/policy")
	}
	faults := map[string]int{
		"no_blocks.yml": 22, "no_workers.yml": 16, "unknown_construct.yml": 23, "unknown_followup.yml": 22,
		"capp_max_latency.yml": 21, "capp_min_latency.yml": 19,
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		s, err := Parse(file, data)
		problems, _ := errors.AsType[diag.List](err)
		if line := faults[filepath.Base(file)]; line == 0 && err == nil {
			reads(t, s.String(), s.String())
		} else if len(problems) != 1 || problems[0].At.Line != line {
			t.Errorf("%s: %v, want a fault on line %d", file, err, line)
		}
	}
}

// FuzzParse checks that a script is refused with positions, or else can be written and edited.
func FuzzParse(f *testing.F) {
	for _, layout := range layouts {
		f.Add(layout)
	}
	for _, forms := range spellings {
		for _, form := range forms {
			f.Add(underTag(form))
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := Parse("f", []byte(text))
		if err != nil {
			if _, placed := errors.AsType[diag.List](err); !placed {
				t.Fatal(err)
			}
			return
		}
		reads(t, s.String(), s.String())
		tag := s.Tags[0]
		b := tag.Blocks[0]
		b.Affinity = append(slices.Clip(b.Affinity), Rule{Tag: "z", Avoid: true})
		for _, e := range []Edit{
			{Op: SetFollowup, Tag: tag.Name, Followup: FallBack}, {Op: ChangeBlock, Tag: tag.Name, Block: b},
			{Op: InsertBlock, Tag: tag.Name, Index: 1, Block: b}, {Op: RemoveBlock, Tag: tag.Name},
			{Op: AddTag, Tag: "added" + strconv.Itoa(len(text)), Block: b, Followup: Fail},
		} {
			if s, err = s.Rewrite(e); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func TestAnchorsAndTagsThatStartWithX(t *testing.T) {
	for text, want := range map[string]string{
		"- b: [{workers: [&one w1, &two w2]}]\n- a: [{workers: [*two]}]": "- b: [{workers: [w1, w2]}]\n- a: [{workers: [w2]}]",
		"- a: [{workers: [*two]}] # &two":                                "- a: [{workers: [{set: two}]}]",
		"- x-ray: {workers: [w1]}":                                       "- x-ray: [{workers: [w1]}]",
		"- x-base: &base {workers: [w1]}\n- a: [*base]":                  "- a: [{workers: [w1]}]",
	} {
		got, err := Parse("f", []byte(text))
		plain, errPlain := Parse("f", []byte(want))
		if err != nil || errPlain != nil || got.String() != plain.String() {
			t.Errorf("%s\nwas read as\n%v%v, %v", text, got, err, errPlain)
		}
	}
	const slip = "- a: [{workers: [w1]}]\n- x-ray:\n  - wokers: [w1]\n  followup: fail"
	if got, err := Parse("f", []byte(slip)); err == nil || !strings.Contains(err.Error(), `f:3:5: unknown key "wokers"`) {
		t.Errorf("the followup went to the tag above:\n%v%v", got, err)
	}
}
