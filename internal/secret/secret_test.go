package secret

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func TestASecretDoesNotPrint(t *testing.T) {
	s := New("canary")
	holder := struct{ Shown, hidden Text }{s, s}
	encoded, err := json.Marshal(holder)
	if err != nil {
		t.Fatal(err)
	}
	if out := fmt.Sprintf("%s %q %v %+v %#v %s", s, s, holder, &holder, holder, encoded); strings.Contains(out, "canary") {
		t.Error(out)
	}
	if s.Reveal() != "canary" {
		t.Error("the text is lost")
	}
}
