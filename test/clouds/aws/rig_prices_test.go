//go:build linux

package aws

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/test/internal/faults"
)

func jsonReply(status int, body []byte) faults.Reply {
	return faults.Reply{Status: status, Header: http.Header{"Content-Type": {"application/x-amz-json-1.1"}}, Body: body}
}

func jsonError(status int, code string) faults.Reply {
	return jsonReply(status, fmt.Appendf(nil, `{"__type": %q, "Message": "refused"}`, code))
}

func (c *cloud) quota(request []byte) faults.Reply {
	if c.vCPUs == 0 || !strings.Contains(string(request), "L-1216C47A") {
		return jsonError(http.StatusBadRequest, "AccessDeniedException")
	}
	return jsonReply(http.StatusOK, fmt.Appendf(nil, `{"Quota": {"QuotaCode": "L-1216C47A", "Value": %d.0}}`, c.vCPUs))
}

type product struct {
	attributes    map[string]string
	unit, dollars string
}

// priceList has, beside each wanted price, dearer ones that only the right filters leave out, and a
// capacity block at no price.
func (c *cloud) priceList() []product {
	storage := func(name string) map[string]string {
		return map[string]string{"regionCode": region, "productFamily": "Storage", "volumeApiName": name}
	}
	list := []product{{storage("gp3"), "GB-Mo", "0.1000000000"}, {storage("io2"), "GB-Mo", "9"}}
	for _, name := range slices.Sorted(maps.Keys(c.hourly)) {
		plain := map[string]string{
			"instanceType": name, "regionCode": region, "operatingSystem": "Linux", "tenancy": "Shared",
			"preInstalledSw": "NA", "capacitystatus": "Used", "operation": "RunInstances",
		}
		list = append(list, product{plain, "Hrs", c.hourly[name]}, product{plain, "Hrs", "0.0000000000"})
		for field, value := range map[string]string{"regionCode": "sa-east-1", "operatingSystem": "Windows", "tenancy": "Dedicated", "preInstalledSw": "SQL Web"} {
			other := maps.Clone(plain)
			other[field] = value
			list = append(list, product{other, "Hrs", "9"})
		}
	}
	return list
}

// products answers GetProducts, with one product to a page.
func (c *cloud) products(body []byte) faults.Reply {
	var request struct {
		ServiceCode, NextToken string
		Filters                []struct{ Field, Value string }
	}
	if c.hourly == nil || json.Unmarshal(body, &request) != nil || request.ServiceCode != "AmazonEC2" {
		return jsonError(http.StatusBadRequest, "AccessDeniedException")
	}
	list := c.priceList()
	for _, filter := range request.Filters {
		list = slices.DeleteFunc(list, func(p product) bool { return p.attributes[filter.Field] != filter.Value })
	}
	var page struct {
		PriceList []string
		NextToken string `json:",omitempty"`
	}
	next, _ := strconv.Atoi(request.NextToken)
	if next < len(list) {
		attributes, _ := json.Marshal(list[next].attributes)
		page.PriceList = []string{fmt.Sprintf(`{"product": {"sku": "S", "attributes": %s}, "serviceCode": "AmazonEC2", "terms": {
			"OnDemand": {"S.T": {"priceDimensions": {"S.T.D": {"unit": %q, "pricePerUnit": {"USD": %q}}}}},
			"Reserved": {"S.R": {"priceDimensions": {"S.R.D": {"unit": "Hrs", "pricePerUnit": {"USD": "7"}}}}}}}`,
			attributes, list[next].unit, list[next].dollars)}
	}
	if next+1 < len(list) {
		page.NextToken = strconv.Itoa(next + 1)
	}
	answer, _ := json.Marshal(page)
	return jsonReply(http.StatusOK, answer)
}
