package local

import (
	"context"
	"errors"
	"fmt"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/local/internal/mirror"
)

// Diagnose examines the host, without root and without the network.
func (p *Provider) Diagnose(ctx context.Context) []launcher.Finding {
	return append(p.examineHost(), examineMirror(ctx, p.options.Mirror))
}

func examineMirror(ctx context.Context, setting string) launcher.Finding {
	const subject = "Debian mirror"
	if setting != "" {
		chosen, err := mirror.Parse(setting)
		if err != nil {
			return lacking(subject, err.Error(), "correct the setting, or leave it empty")
		}
		return met(subject, mirror.Redact(chosen.Main)+", as set")
	}
	if chosen, found := mirror.OfHost(ctx); found {
		return met(subject, mirror.Redact(chosen.Main)+", the host's own")
	}
	return met(subject, "mmdebstrap's default")
}

func met(subject, detail string) launcher.Finding {
	return launcher.Finding{Subject: subject, OK: true, Detail: detail}
}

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
