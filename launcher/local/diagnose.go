package local

import (
	"context"
	"errors"
	"fmt"

	"github.com/lipari-deploy/lipari/launcher"
)

// Diagnose examines the host, without root and without the network.
func (p *Provider) Diagnose(ctx context.Context) []launcher.Finding { return p.examineHost(ctx) }

func lacking(subject, detail, remedy string) launcher.Finding {
	return launcher.Finding{Subject: subject, Detail: detail, Remedy: remedy}
}

// unmet returns an error with a line for each finding that is not OK.
func unmet(findings []launcher.Finding) error {
	var failures error
	for _, finding := range findings {
		if !finding.OK {
			failures = errors.Join(failures, fmt.Errorf("%s: %s; %s", finding.Subject, finding.Detail, finding.Remedy))
		}
	}
	return failures
}
