package aws

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/servicequotas"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/lazy"
)

const (
	// standardQuota counts the vCPUs of running on-demand instances of the standard families.
	standardQuota = "L-1216C47A"
	raiseQuota    = "remove what is unused, or ask for more in the Service Quotas console"
)

// standardFamily leaves out dl, hpc, inf, mac and trn, which have quotas of their own.
var standardFamily = lazy.Regexp(`^([acdhimrtz]|im|is)\d`)

// Admit checks the quota of vCPUs if it may be read. If not, a launch that exceeds it names it.
func (p *Provider) Admit(ctx context.Context, orders []launcher.Order) error {
	if len(orders) == 0 {
		return nil
	}
	a, err := p.connect(ctx)
	if err != nil {
		return err
	}
	limit, readable := a.vCPULimit(ctx)
	if !readable {
		return ctx.Err()
	}
	kinds, err := p.instanceTypes(ctx, a)
	if err != nil {
		return err
	}
	running, err := a.describeInstances(ctx, filter("instance-state-name", "pending", "running"))
	if err != nil {
		return err
	}
	if used, needed := countVCPUs(kinds, running, orders); needed > 0 && used+needed > limit {
		return fmt.Errorf("cannot launch the machines: they need %d vCPUs, and the account already uses %d of its quota of %d in %s "+
			"(Running On-Demand Standard instances, %s); %s", needed, used, limit, a.region, standardQuota, raiseQuota)
	}
	return nil
}

func (a *account) vCPULimit(ctx context.Context) (limit int64, readable bool) {
	answer, err := a.quotas.GetServiceQuota(ctx, &servicequotas.GetServiceQuotaInput{ServiceCode: new("ec2"), QuotaCode: new(standardQuota)})
	if err != nil || answer.Quota == nil || answer.Quota.Value == nil {
		return 0, false
	}
	return int64(*answer.Quota.Value), true
}

// countVCPUs counts once a machine that an interrupted run has already launched.
func countVCPUs(kinds map[string]instanceType, running []types.Instance, orders []launcher.Order) (used, needed int64) {
	counted := func(name string) int64 {
		if !standardFamily().MatchString(name) {
			return 0
		}
		return kinds[name].vCPUs
	}
	launched := map[string]bool{}
	for _, instance := range running {
		launched[displayName(tagValue(instance.Tags, deploymentTag), tagValue(instance.Tags, nameTag))] = true
		if instance.InstanceLifecycle == "" {
			used += counted(string(instance.InstanceType))
		}
	}
	for _, order := range orders {
		if !launched[displayName(order.Deployment, order.Name)] {
			needed += counted(order.Offer)
		}
	}
	return used, needed
}
