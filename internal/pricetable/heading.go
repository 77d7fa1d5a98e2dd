package pricetable

import (
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/lazy"
)

// A period is what a price pays for, as the number of them in a month.
type period int

const (
	monthly period = 1
	hourly  period = 730
)

var (
	word = lazy.Regexp(`\p{Lu}?\p{Ll}+|\p{L}+`)
	// nameHeadings are those of the column that names the offers, the surest first.
	nameHeadings = []string{
		"apiname", "instancetype", "flavor", "flavour", "flavorname", "flavourname", "offer", "offername",
		"machinetype", "name", "instance", "type", "machine", "size",
	}
	periods = map[string]period{
		"hour": hourly, "hourly": hourly, "hr": hourly, "h": hourly,
		"month": monthly, "monthly": monthly, "mo": monthly, "mth": monthly,
	}
	moneyWords  = []string{"price", "prices", "cost", "costs", "rate", "fee", "usd", "eur", "gbp", "chf"}
	fillerWords = []string{"per", "a", "an", "by", "the", "on", "demand", "linux"}
)

func wordsOf(heading string) []string {
	return strings.Fields(strings.ToLower(strings.Join(word().FindAllString(heading, -1), " ")))
}

// periodOf returns the period of a heading such as "Price per hour", or 0 if it is no price's: neither
// "Monthly traffic" nor "Cents per hour" may be taken for one.
func periodOf(heading string) period {
	var found period
	var money, other bool
	for _, w := range wordsOf(heading) {
		switch p := periods[w]; {
		case w == "cent" || w == "cents" || w == "ct" || p != 0 && found != 0 && p != found:
			return 0
		case p != 0:
			found = p
		case slices.Contains(moneyWords, w):
			money = true
		case !slices.Contains(fillerWords, w):
			other = true
		}
	}
	if other && !money {
		return 0
	}
	return found
}

// A header says where a table's names and prices are.
type header struct {
	name, width int
	period      period
	// prices are the columns of that period. A table with both periods is read by the month.
	prices []int
}

func headerOf(cells []string) (header, bool) {
	h, rank := header{name: -1, width: len(cells)}, len(nameHeadings)
	columns := map[period][]int{}
	for i, cell := range cells {
		if r := slices.Index(nameHeadings, strings.Join(wordsOf(cell), "")); r >= 0 && r < rank && !strings.ContainsAny(cell, "0123456789") {
			h.name, rank = i, r
		}
		p := periodOf(cell)
		columns[p] = append(columns[p], i)
	}
	for _, p := range []period{hourly, monthly} {
		if len(columns[p]) > 0 {
			h.period, h.prices = p, columns[p]
		}
	}
	return h, h.name >= 0 && h.period != 0
}
