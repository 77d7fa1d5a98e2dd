//go:build linux

package serverless

import (
	"testing"

	logs "github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs"

	"github.com/lipari-deploy/lipari/test/internal/emulated"
	"github.com/lipari-deploy/lipari/test/internal/faults"
	"github.com/lipari-deploy/lipari/test/internal/rig"
)

func TestTheLogsOfAnEarlierFunctionOfTheSameNameAreKept(t *testing.T) {
	const theirs = "/aws/lambda/earlier"
	account, l := emulated.OnMoto(t, faults.Options{}), rig.NewLipari(t, "all")
	client := logs.NewFromConfig(account.Config)
	emulated.Got(client.CreateLogGroup(t.Context(), &logs.CreateLogGroupInput{LogGroupName: new(theirs)}))(t)
	l.Design(t, `
name: all
target: {aws: {region: eu-west-1}}
services:
  old: {component: lambda-function, set: {name: earlier, code: 'exports.handler = () => 1'}}
  new: {component: lambda-function, set: {name: early, code: 'exports.handler = () => 2'}}
`)
	l.Up(t)
	l.Down(t)
	left := emulated.Got(client.DescribeLogGroups(t.Context(), nil))(t).LogGroups
	if len(left) != 1 || *left[0].LogGroupName != theirs || left[0].RetentionInDays != nil {
		t.Errorf("the log groups are %+v, and not just %s as it was", left, theirs)
	}
}
