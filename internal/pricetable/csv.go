package pricetable

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

var invisible = strings.NewReplacer("\u200b", "", "\ufeff", "", "\x1a", "")

// A record is one line of a spreadsheet that is not blank.
type record struct {
	line  int
	cells []string
}

func csvRows(path string, data []byte, problems *diag.List) ([]row, error) {
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")) {
		return nil, diag.Error(diag.Position{File: path}, "the file is a workbook or an archive", "save the sheet as CSV")
	}
	text, err := yamlfile.Decode(path, data)
	if err != nil {
		return nil, err
	}
	for _, separator := range ",;\t|" {
		records := split(text, separator)
		if start := slices.IndexFunc(records, isHeader); start >= 0 {
			return rowsOf(path, records[start:], problems), nil
		}
	}
	return nil, diag.Error(diag.Position{File: path}, "no line names the columns and says whether the prices are by the hour or the month",
		`start the table with "name,price per month" or "name,price per hour"`)
}

func isHeader(r record) bool {
	_, ok := headerOf(r.cells)
	return ok
}

func split(text []byte, separator rune) []record {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes, reader.TrimLeadingSpace = separator, -1, true, separator != '\t'
	var records []record
	// With these settings, the only error is the end of the text.
	for cells, err := reader.Read(); err == nil; cells, err = reader.Read() {
		for i, cell := range cells {
			cells[i] = tidy(cell)
		}
		if line, _ := reader.FieldPos(0); strings.Join(cells, "") != "" {
			records = append(records, record{line, cells})
		}
	}
	return records
}

// tidy removes the spaces that nobody sees, and the marks with which spreadsheets keep a cell as text.
func tidy(cell string) string {
	cell = invisible.Replace(cell)
	cell = strings.Join(strings.Fields(cell), " ")
	if inner, ok := strings.CutPrefix(cell, `="`); ok {
		return strings.TrimSuffix(inner, `"`)
	}
	return strings.Trim(cell, "'")
}

// rowsOf reads records of which the first is a header. A later header starts another table.
func rowsOf(path string, records []record, problems *diag.List) []row {
	var rows []row
	var h header
	for _, r := range records {
		at := diag.Position{File: path, Line: r.line}
		if next, ok := headerOf(r.cells); ok {
			if h = next; len(h.prices) > 1 {
				problems.Add(at, "both "+diag.Quote(r.cell(h.prices[0]))+" and "+diag.Quote(r.cell(h.prices[1]))+" may hold the prices", "keep one")
			}
			continue
		}
		switch name := r.cell(h.name); {
		case r.isRemark(h):
		case len(r.cells) > h.width && strings.Join(r.cells[h.width:], "") != "":
			problems.Add(at, "this line has more cells than the header", "put a price that has a comma in double quotes")
		case name == "":
			problems.Add(at, "this line has no name", "give one, or remove the line")
		default:
			rows = append(rows, row{at: at, name: name, price: r.cell(h.prices[0]), period: h.period})
		}
	}
	return rows
}

func (r record) cell(i int) string {
	if i >= len(r.cells) {
		return ""
	}
	return r.cells[i]
}

// isRemark is true of a comment, a total, and a line that has nothing but a few words.
func (r record) isRemark(h header) bool {
	filled := slices.DeleteFunc(slices.Clone(r.cells), func(cell string) bool { return cell == "" })
	first := strings.ToLower(strings.TrimRight(filled[0], ":"))
	isProse := len(filled) == 1 && strings.Contains(first, " ") && r.cell(h.prices[0]) == "" && !startsLikeOffer(first)
	return isProse || strings.HasPrefix(first, "#") || slices.Contains([]string{"total", "subtotal", "grand total", "sum"}, first)
}

// startsLikeOffer tells "t3.small 15.18", a row with the wrong separator, from prose.
func startsLikeOffer(text string) bool {
	first, _, _ := strings.Cut(text, " ")
	return strings.ContainsAny(first, "0123456789;,|")
}
