package pricetable

import (
	"fmt"
	"math/big"
	"regexp"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/lazy"
)

const maxMonthly = 10_000_000

const currencyPattern = `(?:[A-Z]{0,2}\p{Sc}|[A-Z]{3}|usd|eur|gbp|chf|kr\.?|zł|Kč)`

var (
	withCurrency = lazy.Regexp(`^(` + currencyPattern + `)? *(.*?) *(` + currencyPattern + `)?$`)
	currencySign = strings.NewReplacer("USD", "$", "US$", "$", "EUR", "€", "GBP", "£")
	ungrouped    = strings.NewReplacer(" ", "", "'", "", "’", "", ",", "", ".", "")
	// spellings holds the form of a number for each decimal mark.
	spellings = map[string]func() *regexp.Regexp{".": spelling(`\.`, `,`), ",": spelling(`,`, `\.`)}
)

func spelling(mark, group string) func() *regexp.Regexp {
	whole := `(\d{1,12}|[1-9]\d{0,2}(?:[ '’` + group + `]\d{3}){1,3})`
	return lazy.Regexp(`^\+?` + whole + `?(?:` + mark + `(\d{0,30}))?([eE][-+]?\d{1,2})?$`)
}

func splitCurrency(price string) (number, currency string) {
	parts := withCurrency().FindStringSubmatch(price)
	if parts == nil {
		return price, ""
	}
	if currency = parts[3]; currency == "" {
		currency = parts[1]
	}
	return parts[2], currencySign.Replace(strings.ToUpper(currency))
}

// valueOf reads a number with a given decimal mark, and returns nil if it is not one.
func valueOf(number, mark string) *big.Rat {
	parts := spellings[mark]().FindStringSubmatch(number)
	if parts == nil || parts[1]+parts[2] == "" {
		return nil
	}
	whole := ungrouped.Replace(parts[1])
	value, _ := new(big.Rat).SetString("0" + whole + "." + parts[2] + "0" + parts[3])
	return value
}

// decimalMarkOf returns the mark that a table's unambiguous numbers agree on, or "".
func decimalMarkOf(rows []row) string {
	var point, comma bool
	for _, r := range rows {
		number, _ := splitCurrency(r.price)
		withPoint, withComma := spellings["."]().MatchString(number), spellings[","]().MatchString(number)
		point, comma = point || withPoint && !withComma, comma || withComma && !withPoint
	}
	switch {
	case point && !comma:
		return "."
	case comma && !point:
		return ","
	}
	return ""
}

// cents returns the row's price for a month, or records why it has none.
func (r row) cents(number, mark string, problems *diag.List) (int64, bool) {
	value, other := valueOf(number, "."), valueOf(number, ",")
	if value == nil || mark == "," && other != nil {
		value, other = other, value
	}
	subject := fmt.Sprintf("the price of %s, %s,", diag.Quote(r.name), diag.Quote(r.price))
	switch {
	case r.price == "":
		problems.Add(r.at, diag.Quote(r.name)+" has no price", "give one, or remove the line")
	case value == nil:
		problems.Add(r.at, subject+" is not an amount of zero or more", "write it like 12.50")
	case mark == "" && other != nil && value.Cmp(other) != 0:
		problems.Add(r.at, subject+" may have either decimals or thousands",
			fmt.Sprintf("write %s0 for decimals, or %s", number, ungrouped.Replace(number)))
	case value.Mul(value, big.NewRat(int64(r.period), 1)).Cmp(big.NewRat(maxMonthly, 1)) > 0:
		problems.Add(r.at, fmt.Sprintf("%s comes to more than %d a month", subject, maxMonthly), "check the amount and its period")
	default:
		value.Add(value.Mul(value, big.NewRat(100, 1)), big.NewRat(1, 2))
		return new(big.Int).Quo(value.Num(), value.Denom()).Int64(), true
	}
	return 0, false
}
