package test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

// One client in a field or an interface brings in all of its operations: see internal/provider/aws/hidden.go.
func TestOnlyUsedAWSOperationsAreLinked(t *testing.T) {
	if testing.Short() {
		t.Skip("needs the built programs")
	}
	program, err := os.ReadFile(filepath.Join(programs, "lipari"))
	if err != nil {
		t.Fatal(err)
	}
	for operation, used := range map[string]bool{
		"ec2.(*Client).RunInstances":                      true,
		"ec2.(*Client).CreateVpnGateway":                  false,
		"iam.(*Client).CreateSAMLProvider":                false,
		"lambda.(*Client).PublishLayerVersion":            false,
		"dynamodb.(*Client).CreateGlobalTable":            false,
		"cloudwatchlogs.(*Client).CreateExportTask":       false,
		"apigatewayv2.(*Client).CreateVpcLink":            false,
		"eventbridge.(*Client).StartReplay":               false,
		"cognitoidentityprovider.(*Client).ConfirmDevice": false,
	} {
		if linked := bytes.Contains(program, []byte(operation)); linked != used {
			t.Errorf("%s is linked: %t, want %t", operation, linked, used)
		}
	}
}
