package api

import (
	"net/http"
	"testing"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/report"
)

func TestAnUnusableTargetIsNotBlamedOnTheCallersHost(t *testing.T) {
	status, f := explain(&assistant.UnusableTarget{Diagnosis: report.Diagnosis{Target: "local"}})
	if status != http.StatusUnprocessableEntity || f.Message != "cannot use the target local on the server's host" {
		t.Errorf("got %d and %+v", status, f)
	}
}
