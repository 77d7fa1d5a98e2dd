//go:build linux

package aws

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/provider/aws"
	"github.com/lipari-deploy/lipari/internal/providertest"
	"github.com/lipari-deploy/lipari/test/internal/faults"
)

func stop(t *testing.T, machine launcher.Machine) {
	t.Helper()
	id := look(t).instance(machine.Deployment, machine.Name).InstanceId
	_, err := moto.StopInstances(t.Context(), &ec2.StopInstancesInput{InstanceIds: []string{*id}})
	must(t, err)
}

func conform(t *testing.T) {
	options := aws.Options{Region: region, Cache: t.TempDir()}
	providertest.Run(t, providertest.Subject{
		New:     func(*testing.T) launcher.Provider { return aws.New(options) },
		Remains: remains,
		Stop:    stop,
		Rules: func(t *testing.T, deployment, machine string) []launcher.Rule {
			s := look(t)
			return s.rules(s.instance(deployment, machine))
		},
	})
	wantNothingLeft(t)
}

func TestConformsAgainstMoto(t *testing.T) {
	emptyAccount(t)
	conform(t)
}

func TestConformsThroughFaults(t *testing.T) {
	c := newCloud(t, everyFault...)
	c.set(func() { c.lag = 3 })
	conform(t)
	injected := c.proxy.Injected()
	t.Log(injected)
	for _, fault := range []faults.Fault{faults.Throttled, faults.Failed, faults.Lost, faults.FailedAfter} {
		if injected[fault] == 0 {
			t.Errorf("no request was %s", fault)
		}
	}
}
