package knowledgebase

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func TestAMapReadsAnEnvFileAsPeopleWriteIt(t *testing.T) {
	v := &Variable{Type: Map}
	text, err := v.Parse("# keys\r\nexport A = 007 # bond\r\n\r\nb='x # $y\\n'\r\nKEY=\"one\r\ntwo\\n\\d\"\r\nEMPTY=\r\nURL=a://b?c=d#e")
	want := map[string]string{"A": "007", "b": `x # $y\n`, "KEY": "one\ntwo\n\\d", "EMPTY": "", "URL": "a://b?c=d#e"}
	if diff := cmp.Diff(any(want), v.Typed(text)); err != nil || diff != "" {
		t.Error(err, diff)
	}
	for bad, cause := range map[string]string{"A=1\nhunter2": "line 2 does not start", "A=1\na=hunter2": "repeats", `A="hunter2`: "quote", "A='x' hunter2": "quote"} {
		if _, err := v.Parse(bad); err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gave %v", bad, err)
		}
	}
}

func TestAMapKeepsAnyValue(t *testing.T) {
	v := &Variable{Type: Map}
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringMatching(`[ -~\t\n\r\x{a0}è😀]*`).Draw(t, "value")
		text, err := v.Parse(Pair("A", value) + "\nB=b")
		if diff := cmp.Diff(any(map[string]string{"A": value, "B": "b"}), v.Typed(text)); err != nil || diff != "" {
			t.Fatal(err, diff)
		}
	})
}
