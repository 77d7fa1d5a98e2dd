package aws

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/pricing"
	"github.com/aws/aws-sdk-go-v2/service/pricing/types"

	"github.com/lipari-deploy/lipari/internal/provider/internal/statefile"
)

const (
	pricesFreshFor = 7 * 24 * time.Hour
	// pricesUsableFor bounds the age of a list that stands in when the API does not answer.
	pricesUsableFor = 90 * 24 * time.Hour
	pricingTimeout  = 2 * time.Minute
)

// A priceList holds a region's on-demand prices for Linux, in dollars.
type priceList struct {
	Fetched        time.Time          `json:"fetched"`
	Hourly         map[string]float64 `json:"hourly"`
	DiskGiBMonthly float64            `json:"disk_gib_monthly"`
}

func (l priceList) youngerThan(limit time.Duration) bool {
	age := time.Since(l.Fetched)
	return age >= 0 && age < limit
}

// priceList returns the region's prices, which are empty if they cannot be had.
func (a *account) priceList(ctx context.Context, cache string) priceList {
	if cache == "" {
		fetched, _ := a.fetchPrices(ctx)
		return fetched
	}
	path := filepath.Join(cache, "aws", "prices-"+a.region+".json")
	cached, _ := statefile.Read[priceList](path)
	if cached.youngerThan(pricesFreshFor) {
		return cached
	}
	if fetched, err := a.fetchPrices(ctx); err == nil {
		_ = statefile.Write(path, fetched) // A cache that cannot be written only costs time.
		return fetched
	}
	if cached.youngerThan(pricesUsableFor) {
		return cached
	}
	return priceList{}
}

func (a *account) fetchPrices(ctx context.Context) (priceList, error) {
	ctx, cancel := context.WithTimeout(ctx, pricingTimeout)
	defer cancel()
	hourly, err := a.pricesBy(ctx, "instanceType", "Hrs", map[string]string{
		"operatingSystem": "Linux", "tenancy": "Shared", "preInstalledSw": "NA", "capacitystatus": "Used", "operation": "RunInstances",
	})
	if err != nil {
		return priceList{}, err
	}
	if len(hourly) == 0 {
		return priceList{}, errors.New("the Pricing API does not cover the region")
	}
	disks, err := a.pricesBy(ctx, "volumeApiName", "GB-Mo", map[string]string{"productFamily": "Storage", "volumeApiName": "gp3"})
	if err != nil {
		return priceList{}, err
	}
	return priceList{Fetched: time.Now(), Hourly: hourly, DiskGiBMonthly: disks["gp3"]}, nil
}

// A product is one entry of the Pricing API's answer.
type product struct {
	Product struct {
		Attributes map[string]string
	}
	Terms struct {
		OnDemand map[string]struct {
			PriceDimensions map[string]struct {
				Unit         string
				PricePerUnit struct{ USD string }
			}
		}
	}
}

// pricesBy returns the price of a unit of each product that matches, by one of its attributes.
func (a *account) pricesBy(ctx context.Context, attribute, unit string, match map[string]string) (map[string]float64, error) {
	match["regionCode"] = a.region
	input := &pricing.GetProductsInput{ServiceCode: new("AmazonEC2"), FormatVersion: new("aws_v1"), MaxResults: new(int32(100))}
	for _, field := range slices.Sorted(maps.Keys(match)) {
		input.Filters = append(input.Filters, types.Filter{Type: types.FilterTypeTermMatch, Field: &field, Value: new(match[field])})
	}
	entries, err := allPages(ctx, pricing.NewGetProductsPaginator(a.pricing, input),
		func(page *pricing.GetProductsOutput) []string { return page.PriceList })
	if err != nil {
		return nil, err
	}
	prices := map[string]float64{}
	for _, entry := range entries {
		var item product
		if err := json.Unmarshal([]byte(entry), &item); err != nil {
			return nil, err
		}
		// Capacity blocks are listed under the same attributes, at a price of zero.
		if key, price := item.Product.Attributes[attribute], item.price(unit); price > prices[key] {
			prices[key] = price
		}
	}
	return prices, nil
}

func (p product) price(unit string) float64 {
	var highest float64
	for _, term := range p.Terms.OnDemand {
		for _, dimension := range term.PriceDimensions {
			if price, err := strconv.ParseFloat(dimension.PricePerUnit.USD, 64); err == nil && dimension.Unit == unit {
				highest = max(highest, price)
			}
		}
	}
	return highest
}
