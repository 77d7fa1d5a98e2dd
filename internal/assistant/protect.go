package assistant

import "github.com/lipari-deploy/lipari/internal/report"

// Protected refuses the removal of a deployment whose design says "protect: true".
type Protected struct {
	Name string
}

func (e *Protected) Error() string {
	return e.Name + ` is protected, so it is not removed; to lift that, take "protect: true" out of its design and deploy the design again`
}

func (e *Protected) failure() report.Failure {
	return report.Failure{Code: "protected", Exit: report.ExitNo, Message: e.Error()}
}

// checkUnprotected goes by the last design that a run began with, whether or not that finished.
func (d *deployment) checkUnprotected() error {
	if last := d.design(); last != nil && last.Protect {
		return &Protected{d.stored.Name}
	}
	return nil
}
