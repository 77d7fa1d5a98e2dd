package wording

import (
	"fmt"

	"github.com/lipari-deploy/lipari/internal/report"
)

func volumes(all []report.Volume) []string {
	var lines []string
	for _, v := range all {
		lines = append(lines, fmt.Sprintf("%s (%s, %s a month): %s", v.Name, v.Terms(), money(v.Cost), v.Contents()))
	}
	return first(maxListed, lines)
}
