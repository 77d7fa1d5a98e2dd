package aws

import (
	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// Every resource gets both tags in the request that creates it.
const (
	deploymentTag = "lipari:deployment"
	nameTag       = "lipari:name"
)

func displayName(deployment, name string) string {
	return "lipari-" + deployment + "-" + name
}

func tagsFor(deployment, name string, kinds ...types.ResourceType) []types.TagSpecification {
	tags := []types.Tag{
		{Key: new(deploymentTag), Value: &deployment},
		{Key: new(nameTag), Value: &name},
		{Key: new("Name"), Value: new(displayName(deployment, name))},
	}
	var specifications []types.TagSpecification
	for _, kind := range kinds {
		specifications = append(specifications, types.TagSpecification{ResourceType: kind, Tags: tags})
	}
	return specifications
}

func tagValue(tags []types.Tag, key string) string {
	for _, tag := range tags {
		if sdk.ToString(tag.Key) == key {
			return sdk.ToString(tag.Value)
		}
	}
	return ""
}

func filter(name string, values ...string) types.Filter {
	return types.Filter{Name: &name, Values: values}
}

// ownedBy selects the resources of a deployment that have a name, or all of them if it is empty.
func ownedBy(deployment, name string) []types.Filter {
	filters := []types.Filter{filter("tag:"+deploymentTag, deployment)}
	if name != "" {
		filters = append(filters, filter("tag:"+nameTag, name))
	}
	return filters
}
