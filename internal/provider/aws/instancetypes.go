package aws

import (
	"context"
	"slices"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// An instanceType is what matters here of one of EC2's.
type instanceType struct {
	name string
	// architecture is spelt as GOARCH, and is empty if Debian's images do not boot on the type.
	architecture     string
	vCPUs, memoryMiB int64
	localDiskGB      int64
	burstable        bool
	// special is true of bare metal, of types with accelerators and of previous generations.
	special bool
}

func (p *Provider) instanceTypes(ctx context.Context, a *account) (map[string]instanceType, error) {
	return p.types.Get(func() (map[string]instanceType, error) {
		input := &ec2.DescribeInstanceTypesInput{MaxResults: new(int32(100))}
		infos, err := allPages(ctx, ec2.NewDescribeInstanceTypesPaginator(a.listings(), input),
			func(page *ec2.DescribeInstanceTypesOutput) []types.InstanceTypeInfo { return page.InstanceTypes })
		if err != nil {
			return nil, a.cannot("list the instance types", err)
		}
		byName := map[string]instanceType{}
		for _, info := range infos {
			if info.VCpuInfo != nil && info.MemoryInfo != nil && info.ProcessorInfo != nil {
				byName[string(info.InstanceType)] = summarise(info)
			}
		}
		return byName, nil
	})
}

func summarise(info types.InstanceTypeInfo) instanceType {
	accelerated := info.GpuInfo != nil || info.FpgaInfo != nil || info.InferenceAcceleratorInfo != nil ||
		info.NeuronInfo != nil || info.MediaAcceleratorInfo != nil
	kind := instanceType{
		name:         string(info.InstanceType),
		architecture: architectureOf(info),
		vCPUs:        int64(sdk.ToInt32(info.VCpuInfo.DefaultVCpus)),
		memoryMiB:    sdk.ToInt64(info.MemoryInfo.SizeInMiB),
		burstable:    sdk.ToBool(info.BurstablePerformanceSupported),
		special:      accelerated || sdk.ToBool(info.BareMetal) || !sdk.ToBool(info.CurrentGeneration),
	}
	if info.InstanceStorageInfo != nil {
		kind.localDiskGB = sdk.ToInt64(info.InstanceStorageInfo.TotalSizeInGB)
	}
	return kind
}

func architectureOf(info types.InstanceTypeInfo) string {
	switch {
	case !slices.Contains(info.SupportedUsageClasses, types.UsageClassTypeOnDemand),
		!slices.Contains(info.SupportedVirtualizationTypes, types.VirtualizationTypeHvm):
		return ""
	case slices.Contains(info.ProcessorInfo.SupportedArchitectures, types.ArchitectureTypeX8664):
		return "amd64"
	case slices.Contains(info.ProcessorInfo.SupportedArchitectures, types.ArchitectureTypeArm64):
		return "arm64"
	}
	return ""
}

// zonesByType returns, in order, the zones of the network in which each instance type is sold.
func (a *account) zonesByType(ctx context.Context, in network) (map[string][]string, error) {
	input := &ec2.DescribeInstanceTypeOfferingsInput{LocationType: types.LocationTypeAvailabilityZone, MaxResults: new(int32(1000))}
	offerings, err := allPages(ctx, ec2.NewDescribeInstanceTypeOfferingsPaginator(a.listings(), input),
		func(page *ec2.DescribeInstanceTypeOfferingsOutput) []types.InstanceTypeOffering {
			return page.InstanceTypeOfferings
		})
	if err != nil {
		return nil, a.cannot("list the zones of the instance types", err)
	}
	zones := map[string][]string{}
	for _, offering := range offerings {
		if name, zone := string(offering.InstanceType), sdk.ToString(offering.Location); in.subnets[zone] != "" {
			zones[name] = append(zones[name], zone)
			slices.Sort(zones[name])
		}
	}
	return zones, nil
}
