//go:build linux

package aws

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/aws"
)

func offers(t *testing.T, options aws.Options) map[string]launcher.Offer {
	t.Helper()
	options.Region = region
	listed, err := aws.New(options).Offers(t.Context())
	must(t, err)
	byName := map[string]launcher.Offer{}
	for _, offer := range listed {
		byName[offer.Name] = offer
	}
	return byName
}

func wantPrices(t *testing.T, options aws.Options, want map[string]int64) {
	t.Helper()
	got := map[string]int64{}
	for name, offer := range offers(t, options) {
		if got[name] = offer.Cents; offer.Estimated {
			t.Fatalf("%s has an estimated price", name)
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOffersAreOrdinaryTypesWithLabelledEstimates(t *testing.T) {
	newCloud(t)
	all := offers(t, aws.Options{})
	t.Logf("%d offers", len(all))
	for _, name := range []string{"t3.small", "m7i.metal-24xl", "g5.xlarge", "inf2.xlarge", "m1.small", "mac2.metal"} {
		if _, offered := all[name]; offered {
			t.Errorf("%s is offered", name)
		}
	}
	// (2 × 0.034 + 8 × 0.0045) × 0.8 × 730 + 40 × 0.08 + 3.65
	if arm := all["m7g.large"]; arm.Architecture != "arm64" || !arm.Estimated || arm.Cents != 6759 || len(arm.Zones) < 2 ||
		!maps.Equal(arm.Resources, map[string]int64{"cpu": 2000, "memory": 8 << 30, "disk": 40 << 30}) {
		t.Errorf("m7g.large is %+v", arm)
	}
	if small := offers(t, aws.Options{Burstable: true})["t3.small"]; small.Architecture != "amd64" || small.Cents != 2087 {
		t.Errorf("t3.small is %+v", small)
	}
}

func TestPriceTableAloneDecidesWhatIsOffered(t *testing.T) {
	newCloud(t)
	table := map[string]int64{"m7i.large": 5000, "g5.xlarge": 70000, "t3.small": 1000, "elsewhere.large": 1}
	wantPrices(t, aws.Options{Prices: table, DiskGiB: 10}, map[string]int64{"m7i.large": 5445, "g5.xlarge": 70445})
	_, err := aws.New(aws.Options{Region: region, Prices: map[string]int64{"t3.small": 1}}).Offers(t.Context())
	wantError(t, err, "price table", "burstable")
}

func backdate(t *testing.T, cache string, days int) {
	t.Helper()
	path := filepath.Join(cache, "aws", "prices-"+region+".json")
	data, err := os.ReadFile(path)
	must(t, err)
	then := `"fetched":"` + time.Now().AddDate(0, 0, -days).Format(time.RFC3339)
	must(t, os.WriteFile(path, regexp.MustCompile(`"fetched":"[^"]*`).ReplaceAll(data, []byte(then)), 0o600))
}

func TestListedPricesAreCachedUntilTheyExpire(t *testing.T) {
	c := newCloud(t)
	options := aws.Options{Cache: t.TempDir(), DiskGiB: 10}
	c.set(func() { c.hourly = map[string]string{"m7i.large": "0.1000000000", "c7g.large": "0.05"} })
	first := map[string]int64{"m7i.large": 7765, "c7g.large": 4115}
	wantPrices(t, options, first)

	c.set(func() { c.hourly = map[string]string{"m7i.large": "0.2"} })
	wantPrices(t, options, first)
	backdate(t, options.Cache, 8)
	wantPrices(t, options, map[string]int64{"m7i.large": 15065})

	c.set(func() { c.hourly = nil })
	backdate(t, options.Cache, 8)
	overridden := options
	overridden.Prices = map[string]int64{"c7g.large": 100}
	wantPrices(t, overridden, map[string]int64{"m7i.large": 15065, "c7g.large": 565})
	backdate(t, options.Cache, 91)
	if offer := offers(t, options)["m7i.large"]; !offer.Estimated {
		t.Errorf("a stale price is given as real: %+v", offer)
	}
}

func TestOffersAreFetchedOnce(t *testing.T) {
	c := newCloud(t)
	provider := aws.New(aws.Options{Region: region})
	first, err := provider.Offers(t.Context())
	must(t, err)
	zones, requests := slices.Clone(first[0].Zones), c.count("DescribeInstanceTypeOfferings")
	first[0].Zones[0] = "changed by a caller"
	second, err := provider.Offers(t.Context())
	must(t, err)
	if c.count("DescribeInstanceTypeOfferings") != requests || !slices.Equal(second[0].Zones, zones) {
		t.Errorf("%d requests became %d, and the zones %q", requests, c.count("DescribeInstanceTypeOfferings"), second[0].Zones)
	}
}

func wantAsked(t *testing.T, options aws.Options, setting string) {
	t.Helper()
	_, err := aws.New(options).Offers(t.Context())
	if unclear, ok := errors.AsType[*launcher.Unclear](err); !ok || unclear.Setting != setting {
		t.Errorf("got %v, want a question about %s", err, setting)
	}
}
