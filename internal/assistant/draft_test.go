package assistant

import (
	"errors"
	"strings"
	"testing"
)

func TestADraftAsksForMissingValuesAndKeepsSecretsOutOfTheDesign(t *testing.T) {
	r := newRig(t)
	d, err := r.NewDraft(t.Context(), DraftOptions{From: parse(t, "services: {gate: {replicas: 1}}")})
	given := map[string]string{"gate.owner": "Café Ünïcode", "gate.licence": "k3y-of-ours"}
	for err == nil && d.Question != nil {
		d, err = r.Answer(t.Context(), d.ID, d.Question.ID, given[d.Question.ID])
	}
	if err != nil {
		t.Fatal(err)
	}
	if d, err = r.Draft(t.Context(), d.ID); err != nil {
		t.Fatal(err)
	}
	if file := string(d.Design.Marshal()); !strings.Contains(file, "Café Ünïcode") || strings.Contains(file, "k3y") {
		t.Errorf("the design is:\n%s", file)
	}
	p, err := r.Plan(t.Context(), Request{Design: d.Design, Answers: d.Answers})
	if err == nil {
		err = r.try(p)
	}
	if err != nil {
		t.Fatal(err)
	}
	if again := r.plan(string(d.Design.Marshal())); len(again.Missing)+len(again.steps) > 0 {
		t.Errorf("the stored answer was not kept: %d missing, %d steps", len(again.Missing), len(again.steps))
	}
}

func TestGoingBackOffersTheDroppedAnswer(t *testing.T) {
	r := newRig(t)
	d, err := r.NewDraft(t.Context(), DraftOptions{})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := r.Answer(t.Context(), d.ID, "front", "wordpres"); !errors.As(err, new(*Refusal)) || !strings.Contains(err.Error(), `"wordpress"`) {
		t.Errorf("got %v, want a suggestion", err)
	}
	if _, err = r.Answer(t.Context(), d.ID, "front", "Varnish"); err != nil {
		t.Fatal(err)
	}
	if d, err = r.Back(t.Context(), d.ID); err != nil || d.Question.ID != "front" || d.Question.Default != "varnish" {
		t.Errorf("got %+v, %v", d.Question, err)
	}
}
