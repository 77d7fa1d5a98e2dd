package pricetable

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lipari-deploy/lipari/internal/diag"
)

func read(t *testing.T, name, text string) (map[string]int64, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Read(path)
}

func utf16(text string) string {
	return "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00"
}

func TestTablesAreReadAsPeopleSaveThem(t *testing.T) {
	want := map[string]int64{"t3.small": 1460, "M1.Big": 109500}
	for name, text := range map[string]string{
		"plain.csv":      "name,price per month\nt3.small,14.60\nM1.Big,1095\n",
		"hourly.csv":     "Instance type,vCPUs,USD/hr\nt3.small,2,0.02\nM1.Big,32,1.500",
		"german.csv":     "\ufeffsep=;\r\nPreise, Stand Mai;\r\n;\r\nFlavor;Monthly (€)\r\nt3.small;14,60 €\r\nM1.Big;1.095,00\u00a0€\r\nTotal;1.109,60 €\r\n",
		"thousands.csv":  "name,monthly\nt3.small,$14.60\nM1.Big,\"USD 1,095\"\n",
		"unicode.txt":    utf16("\tName\tPricePerHour\r\n\tt3.small\t2E-02\r\n\tM1.Big\t1.5\r\n"),
		"both.csv":       "hourly,monthly traffic,monthly cost,name\n9,100,14.6,t3.small\n9,200,1 095,M1.Big\n# old\nPrices exclude tax\n",
		"two-tables.csv": "name,hourly\nt3.small,.02\n\nmonthly,name\n1095,M1.Big\n14.60,t3.small\n",
		"table.yaml":     "hourly:\n  t3.small: 0,02\nPer month:\n  M1.Big: € 1095\n",
	} {
		if got, err := read(t, name, text); err != nil || !maps.Equal(got, want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestBadTablesAreRefusedAtTheirLine(t *testing.T) {
	var long strings.Builder
	for i := range maxRows + 1 {
		fmt.Fprintf(&long, "m%d,1\n", i)
	}
	for _, c := range []struct{ name, text, want string }{
		{"p.csv", "name;monthly\na;12\nb;1,234\n", `:3:1: the price of "b", "1,234", may have either decimals or thousands`},
		{"p.csv", "name;monthly\na;1.5\nb;1,5\nc;1.234\n", ":4:1: the price of \"c\""},
		{"p.csv", "name,monthly\na,12,50\n", ":2:1: this line has more cells"},
		{"p.csv", "name,price\na,12\n", "by the hour or the month"},
		{"p.csv", "name,cents per hour\na,12\n", "by the hour or the month"},
		{"p.csv", "name,spot price/h,list price/h\na,1,2\n", ":1:1: both"},
		{"p.csv", "name,monthly\na,-3\n", "not an amount"},
		{"p.csv", "name,monthly\na,1.2.3\n", "not an amount"},
		{"p.csv", "name,monthly\na,\n", `:2:1: "a" has no price`},
		{"p.csv", "name,monthly\nt3.small 15\n", `:2:1: "t3.small 15" has no price`},
		{"p.csv", "name,monthly\n,4\n", ":2:1: this line has no name"},
		{"p.csv", "name,monthly\na,1\na,2\n", `:3:1: "a" has another price on line 2`},
		{"p.csv", "name,monthly\na,$1\nb,2 €\n", ":3:1: this price is in €"},
		{"p.csv", "name,hourly\na,9e99\n", "more than 10000000 a month"},
		{"p.csv", "name,monthly\n", "no prices"},
		{"p.csv", "name,monthly\n" + long.String(), "more than 10000 prices"},
		{"p.xlsx", "PK\x03\x04", "save the sheet as CSV"},
		{"p.yml", "t3.small: 15\n", ":1:1: \"t3.small\" does not say"},
		{"p.yml", "monthly:\n  a: 1.234\n", ":2:6: the price"},
	} {
		_, err := read(t, c.name, c.text)
		if _, ok := errors.AsType[diag.List](err); !ok || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.60q: got %v, want %s", c.text, err, c.want)
		}
	}
}

func TestOversizedTableIsRefused(t *testing.T) {
	if _, err := read(t, "p.csv", "name,monthly\na,1"+strings.Repeat("\n", maxBytes)); err == nil {
		t.Error("a file past the limit was read")
	}
}
