package pricetable

import (
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// yamlRows reads a map from each period to a map from names to prices.
func yamlRows(path string, data []byte, problems *diag.List) ([]row, error) {
	file, err := yamlfile.Parse(path, data, yamlfile.Limits{Bytes: maxBytes, Depth: 8, Values: 4 * maxRows})
	if err != nil {
		return nil, err
	}
	var rows []row
	for _, section := range file.Root().Entries() {
		period := periodOf(section.Name)
		if period == 0 {
			section.Key.Fail(diag.Quote(section.Name)+" does not say whether the prices are by the hour or the month",
				`put them under "monthly:" or "hourly:"`)
			break
		}
		for _, entry := range section.Value.Entries() {
			rows = append(rows, row{at: entry.Value.At, name: tidy(entry.Key.Text()), price: tidy(entry.Value.Text()), period: period})
		}
	}
	*problems = append(*problems, file.Problems...)
	return rows, nil
}
