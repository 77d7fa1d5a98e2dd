// Package units reads and writes numbers, sizes, amounts of resources and prices as people spell them.
package units

import (
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/internal/lazy"
)

// A comma is a decimal mark only before one or two digits, where it cannot group thousands.
var sizePattern = lazy.Regexp(`^(\d{1,20}(?:\.\d{1,20}|,\d{1,2})?|\.\d{1,20})[\s\p{Zs}]*(?:([kmgtp])i?)?(?:b|bytes?)?$`)

// ParseSize reads a size such as "512M", "2 GB" or "2GiB", in bytes. Every unit is a power of
// 1024, however it is spelt, and a bare number counts bytes. The error does not quote the text.
func ParseSize(text string) (int64, error) {
	match := sizePattern().FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if match == nil {
		return 0, errors.New("must be a size such as 512MiB or 1.5GiB")
	}
	amount, _ := new(big.Rat).SetString(strings.Replace(match[1], ",", ".", 1))
	if unit := match[2]; unit != "" {
		amount.Mul(amount, big.NewRat(1<<(10*(1+strings.Index("kmgtp", unit))), 1))
	} else if !amount.IsInt() {
		return 0, errors.New("must have a unit, such as MiB or GiB")
	}
	bytes := new(big.Int).Quo(amount.Num(), amount.Denom())
	if !bytes.IsInt64() {
		return 0, errors.New("must be less than 8192 PiB")
	}
	return bytes.Int64(), nil
}

// FormatSize writes a size in the largest unit that it fills, to two decimals: "1.5 GiB".
func FormatSize(bytes int64) string {
	amount, names := float64(bytes), []string{"B", "KiB", "MiB", "GiB", "TiB", "PiB"}
	for len(names) > 1 && max(amount, -amount) >= 1023.995 {
		amount, names = amount/1024, names[1:]
	}
	return decimal(amount, 2) + " " + names[0]
}

// IsSize tells whether a resource is counted in bytes. Any other is counted in thousandths.
func IsSize(resource string) bool {
	return resource == "memory" || resource == "disk"
}

// FormatResource writes an amount of a resource, without its name: "512 MiB" of memory, "0.5" of cpu.
func FormatResource(name string, amount int64) string {
	if IsSize(name) {
		return FormatSize(amount)
	}
	return decimal(float64(amount)/1000, 3)
}

// FormatCents writes a price without a currency: "6" or "6.50".
func FormatCents(cents int64) string {
	if cents%100 == 0 {
		return strconv.FormatInt(cents/100, 10)
	}
	return fmt.Sprintf("%.2f", float64(cents)/100)
}

func decimal(amount float64, places int) string {
	return strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(amount, 'f', places, 64), "0"), ".")
}
