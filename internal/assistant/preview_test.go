package assistant

import "testing"

func TestASupposedAnswerIsPricedAndNotKept(t *testing.T) {
	r := newRig(t)
	d, err := r.NewDraft(t.Context(), DraftOptions{From: parse(t, "{target: local, services: {app: {replicas: 1}}}")})
	if err != nil {
		t.Fatal(err)
	}
	if supposed, err := r.Suppose(t.Context(), d.ID, d.Question.ID, "ring"); err != nil || supposed.Plan.Cost != 1800 {
		t.Errorf("with a ring: %+v, %v", supposed, err)
	}
	if supposed, err := r.Suppose(t.Context(), d.ID, "no-such-question", "ring"); err != nil || supposed.Plan.Cost != 600 {
		t.Errorf("afterwards: %+v, %v", supposed, err)
	}
}
