package aws

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/pricing"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/servicequotas"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/lazy"
)

const (
	requestTimeout = time.Minute
	// Prices and quotas can be done without, so they get fewer attempts.
	attempts, optionalAttempts = 8, 3
	// pricingRegion serves the prices of all commercial regions.
	pricingRegion = "us-east-1"
)

var regionName = lazy.Regexp(`^[a-z]+(-[a-z]+)+-\d+$`)

// An account is the APIs of one region, with credentials that were found.
type account struct {
	region string
	// source says where the credentials came from.
	source  string
	ec2     hidden[ec2.Client]
	sts     *sts.Client
	pricing *pricing.Client
	quotas  *servicequotas.Client
	route53 *route53.Client
	recent  *journal
	services
}

func openAccount(ctx context.Context, options Options) (*account, error) {
	if err := checkRegion(options.Region); err != nil {
		return nil, err
	}
	settings, err := config.LoadDefaultConfig(ctx,
		config.WithRegion(options.Region),
		config.WithSharedConfigProfile(options.Profile),
		config.WithLogger(logging.Nop{}),
		config.WithHTTPClient(awshttp.NewBuildableClient().WithTimeout(requestTimeout)))
	if err != nil {
		return nil, fmt.Errorf("cannot read the AWS configuration: %w; check the target's profile with `aws configure list`", err)
	}
	credentials, err := settings.Credentials.Retrieve(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot find AWS credentials: %w; %s", err, getCredentials)
	}
	a := &account{region: settings.Region, source: describeSource(credentials.Source), recent: &journal{}}
	if options.Cache != "" {
		a.recent.folder = filepath.Join(options.Cache, "aws", "recent", a.region+"-"+url.PathEscape(options.Profile))
	}
	settings.Retryer = retryer(attempts)
	a.ec2, a.sts, a.services = hide(ec2.NewFromConfig(settings)), sts.NewFromConfig(settings), openServices(settings)
	a.route53 = route53.NewFromConfig(settings)
	settings.Retryer = retryer(optionalAttempts)
	a.quotas = servicequotas.NewFromConfig(settings)
	a.pricing = pricing.NewFromConfig(settings, func(o *pricing.Options) { o.Region = pricingRegion })
	return a, nil
}

// checkRegion takes none from the environment, where it could change under a running deployment.
func checkRegion(region string) error {
	if region == "" {
		return &launcher.Unclear{
			Setting:  "region",
			Question: "Which AWS region?",
			Help:     "Choose one near your visitors, such as eu-west-1 or us-east-1. Prices differ from one to another.",
			Default:  cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"), "us-east-1"),
		}
	}
	if !regionName().MatchString(region) {
		return fmt.Errorf("cannot use the AWS region %q: it is not a region's code, such as eu-west-1", region)
	}
	return nil
}

func describeSource(source string) string {
	if source == config.CredentialsSourceName {
		return "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
	}
	return source
}

// retryer repeats requests that were throttled, lost or met by a server error. A lack of capacity
// also comes as a server error, but is for the user to hear of at once.
func retryer(maxAttempts int) func() sdk.Retryer {
	notForCapacity := retry.IsErrorRetryableFunc(func(err error) sdk.Ternary {
		if lacksCapacity(err) {
			return sdk.FalseTernary
		}
		return sdk.UnknownTernary
	})
	return func() sdk.Retryer {
		return retry.NewStandard(func(o *retry.StandardOptions) {
			o.MaxAttempts = maxAttempts
			o.RateLimiter = ratelimit.None
			o.Retryables = slices.Concat([]retry.IsErrorRetryable{notForCapacity}, o.Retryables)
			o.Backoff = retry.BackoffDelayerFunc(func(attempt int, _ error) (time.Duration, error) {
				least := 100 * time.Millisecond << min(attempt, 7)
				return least + rand.N(least), nil
			})
		})
	}
}
