package view

import (
	"slices"

	"github.com/lipari-deploy/lipari/internal/cli/text"
	"github.com/lipari-deploy/lipari/internal/report"
)

func stableAddresses(all []report.Address, width int) []text.Line {
	return section("Stable addresses", text.Table(width, margin, each(all, func(a report.Address) []text.Line {
		var price text.Line
		switch {
		case a.Included:
			price = text.Faintf("%s a month, which the price of %s includes", money(a.Cost), a.Machine)
		case a.Cost > 0:
			price = text.Plain(money(a.Cost) + " a month")
		}
		return []text.Line{text.Plain(a.Kind), text.Dotted(text.Separate(text.Spaces(1), text.Accent(a.IP), text.Plain("on "+a.Machine)), price)}
	})))
}

func dnsRecords(all []report.DNSRecord, width int) []text.Line {
	return section("DNS records", text.Table(width, margin, each(all, func(r report.DNSRecord) []text.Line {
		note := text.Faint(r.Note())
		if r.Replaces != "" {
			note = text.Caution(r.Note())
		}
		return []text.Line{text.Plain(r.Name), text.Plain(r.Type), text.Dotted(text.Accent(r.Destination()), note)}
	})))
}

// unwatchedRecords shows those that the user may still have to create.
func unwatchedRecords(all []report.DNSRecord, width int) []text.Line {
	return dnsRecords(slices.DeleteFunc(slices.Clone(all), func(r report.DNSRecord) bool { return r.Keeper != "none" }), width)
}
