package page

import (
	"github.com/lipari-deploy/lipari/internal/report"
)

func planEstimated(*report.Plan) bool     { return false }
func statusEstimated(*report.Status) bool { return false }
func machineTarget(report.Machine) string { return "" }
func openTo(report.PublicPort) string     { return "" }
