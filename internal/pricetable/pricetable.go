// Package pricetable reads a user's table of prices, in CSV or YAML.
package pricetable

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

const maxBytes, maxRows = 1 << 20, 10_000

// A row is one price as it was written.
type row struct {
	at          diag.Position
	name, price string
	period      period
}

// Read returns the cents a month of each offer in a file. A name that ends in .yaml or .yml means
// YAML, and any other CSV. What is wrong with the file's content comes as a diag.List.
func Read(path string) (map[string]int64, error) {
	data, err := yamlfile.ReadFile(path, maxBytes)
	if err != nil {
		return nil, err
	}
	read := csvRows
	if slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(path))) {
		read = yamlRows
	}
	var problems diag.List
	rows, err := read(path, data, &problems)
	switch {
	case err != nil:
		return nil, err
	case len(rows) > maxRows:
		return nil, diag.Error(rows[maxRows].at, fmt.Sprintf("the table has more than %d prices", maxRows), "keep those of one region")
	case len(rows) == 0 && len(problems) == 0:
		return nil, diag.Error(diag.Position{File: path}, "the table has no prices", "add one for each kind of machine that may be used")
	}
	prices := monthlyPrices(rows, &problems)
	if err := problems.Err(); err != nil {
		return nil, err
	}
	return prices, nil
}

func monthlyPrices(rows []row, problems *diag.List) map[string]int64 {
	mark, currency := decimalMarkOf(rows), ""
	prices, lines := map[string]int64{}, map[string]int{}
	for _, r := range rows {
		number, sign := splitCurrency(r.price)
		if currency == "" {
			currency = sign
		} else if sign != "" && sign != currency {
			problems.Add(r.at, fmt.Sprintf("this price is in %s, and an earlier one in %s", sign, currency), "use one currency")
		}
		cents, ok := r.cents(number, mark, problems)
		if !ok {
			continue
		}
		if earlier, repeated := prices[r.name]; repeated && earlier != cents {
			problems.Add(r.at, fmt.Sprintf("%s has another price on line %d", diag.Quote(r.name), lines[r.name]), "keep one")
		}
		prices[r.name], lines[r.name] = cents, r.at.Line
	}
	return prices
}
