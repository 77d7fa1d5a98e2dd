package aws

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// debianAccount publishes Debian's official images.
const debianAccount = "136693071363"

// image returns the pinned image for as long as Debian keeps it, and otherwise the newest.
func (p *Provider) image(ctx context.Context, a *account, system, architecture, pinned string) (types.Image, error) {
	name := system + "-" + architecture + "-*"
	if pinned != "" {
		images, err := a.debianImages(ctx, filter("name", name), filter("image-id", pinned))
		if err != nil {
			return types.Image{}, err
		}
		if len(images) > 0 {
			return images[0], nil
		}
	}
	return p.images.At(name).Get(func() (types.Image, error) {
		images, err := a.debianImages(ctx, filter("name", name))
		if err != nil {
			return types.Image{}, err
		}
		if len(images) == 0 {
			return types.Image{}, fmt.Errorf("cannot find Debian's image: account %s has none named %s in %s; "+
				"choose another region, or add that account to the allowed AMIs", debianAccount, name, a.region)
		}
		return slices.MaxFunc(images, byAge), nil
	})
}

func byAge(a, b types.Image) int {
	return cmp.Or(cmp.Compare(sdk.ToString(a.CreationDate), sdk.ToString(b.CreationDate)),
		cmp.Compare(sdk.ToString(a.Name), sdk.ToString(b.Name)))
}

func (a *account) debianImages(ctx context.Context, filters ...types.Filter) ([]types.Image, error) {
	input := &ec2.DescribeImagesInput{
		Owners:            []string{debianAccount},
		Filters:           append(filters, filter("state", "available")),
		IncludeDeprecated: new(true),
		MaxResults:        new(int32(1000)),
	}
	images, err := allPages(ctx, ec2.NewDescribeImagesPaginator(a.listings(), input),
		func(page *ec2.DescribeImagesOutput) []types.Image { return page.Images })
	return images, a.cannot("look up Debian's image", err)
}
