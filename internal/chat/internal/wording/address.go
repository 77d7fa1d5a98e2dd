package wording

import (
	"fmt"

	"github.com/lipari-deploy/lipari/internal/report"
)

func dnsRecords(all []report.DNSRecord) []string {
	var lines []string
	for _, r := range all {
		lines = append(lines, fmt.Sprintf("%s %s %s (%s)", r.Name, r.Type, r.Destination(), r.Note()))
	}
	return lines
}
