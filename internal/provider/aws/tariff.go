package aws

import (
	"cmp"
	"math"
)

const hoursAMonth = 730

// These are in dollars, and follow on-demand prices in us-east-1. They stand in for what neither the
// Pricing API nor the user's table gives.
const (
	vCPUHourly          = 0.034
	burstVCPUHourly     = 0.0005
	gibibyteHourly      = 0.0045
	burstGiBHourly      = 0.0102
	localGBHourly       = 0.00023
	armShare            = 0.8
	diskGiBMonthly      = 0.08
	publicAddressHourly = 0.005
)

// A tariff prices machines: by the user's table, then by AWS's list, and by estimate if it has neither.
type tariff struct {
	table         map[string]int64
	list          priceList
	publicAddress bool
}

func (t tariff) estimated() bool {
	return len(t.table) == 0 && len(t.list.Hourly) == 0
}

// monthly returns the cents that a machine costs with its disk and address. A type that real prices
// leave out has none, or the solver would prefer whichever guess is too low.
func (t tariff) monthly(kind instanceType, diskGiB int64) (cents int64, priced bool) {
	extras := float64(diskGiB) * cmp.Or(t.list.DiskGiBMonthly, diskGiBMonthly)
	if t.publicAddress {
		extras += publicAddressHourly * hoursAMonth
	}
	if cents, named := t.table[kind.name]; named {
		return cents + toCents(extras), true
	}
	hourly, listed := t.list.Hourly[kind.name]
	if t.estimated() {
		hourly = estimateHourly(kind)
	}
	return toCents(hourly*hoursAMonth + extras), listed || t.estimated()
}

func estimateHourly(kind instanceType) float64 {
	perVCPU, perGiB := vCPUHourly, gibibyteHourly
	if kind.burstable {
		perVCPU, perGiB = burstVCPUHourly, burstGiBHourly
	}
	hourly := perVCPU*float64(kind.vCPUs) + perGiB*float64(kind.memoryMiB)/1024 + localGBHourly*float64(kind.localDiskGB)
	if kind.architecture == "arm64" {
		return hourly * armShare
	}
	return hourly
}

func toCents(dollars float64) int64 {
	return int64(math.Round(dollars * 100))
}
