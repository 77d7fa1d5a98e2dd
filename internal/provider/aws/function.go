package aws

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/lambda/types"

	"github.com/lipari-deploy/lipari/internal/bundle"
)

const conflict = "ResourceConflictException"

// A function comes with a role and a log group of its own. Its role cannot create a log group, so
// a last invocation cannot bring back one that was deleted.
type function struct{ resource }

func (f function) find(ctx context.Context) (*types.FunctionConfiguration, error) {
	found, err := f.lambda.get().GetFunction(ctx, &lambda.GetFunctionInput{FunctionName: new(f.name())})
	if err != nil {
		return nil, ignoring(err, notFound)
	}
	return found.Configuration, f.claim(found.Tags)
}

// code returns the archive, which a check does not have, and its digest as Lambda writes it.
func (f function) code() (zipped []byte, digest string, err error) {
	if text, found := strings.CutPrefix(f.With["files"], bundle.DigestPrefix); found {
		sum, err := hex.DecodeString(text)
		return f.Archive, base64.StdEncoding.EncodeToString(sum), err
	}
	handler := f.With["handler"]
	module, extension := handler[:max(strings.LastIndex(handler, "."), 0)], ".js"
	if strings.HasPrefix(f.With["runtime"], "python") {
		module, extension = strings.ReplaceAll(module, ".", "/"), ".py"
	} else if strings.Contains("\n"+f.With["files"], "\nexport ") {
		extension = ".mjs"
	}
	zipped, err = bundle.Single(module+extension, []byte(f.With["files"]))
	sum := sha256.Sum256(zipped)
	return zipped, base64.StdEncoding.EncodeToString(sum[:]), err
}

// environment holds the addresses of what the function uses, and then the user's own variables.
func (f function) environment() map[string]string {
	variables := map[string]string{}
	for _, u := range f.uses() {
		for key, value := range u.values {
			if key != "access" {
				variables[strings.ToUpper(strings.ReplaceAll(u.name+"_"+key, "-", "_"))] = value
			}
		}
	}
	for line := range strings.SplitSeq(f.With["environment"], "\n") {
		if name, value, found := strings.Cut(line, "="); found {
			variables[name] = value
		}
	}
	return variables
}

func (f function) permissions(role string) ([]statement, error) {
	logs, err := arn.Parse(role)
	if err != nil {
		return nil, err
	}
	logs.Service, logs.Region, logs.Resource = "logs", f.region, "log-group:"+f.logGroup()
	statements, err := allow("write", logs.String())
	for _, u := range f.uses() {
		more, refused := allow(u.values["access"], u.values["arn"])
		statements, err = append(statements, more...), errors.Join(err, refused)
	}
	return statements, err
}

// memory is in MiB.
func (f function) memory() int32 {
	bytes, _ := strconv.ParseInt(f.With["memory"], 10, 64) // Lambda refuses 0
	return int32(bytes >> 20)
}

func (f function) differences(found *types.FunctionConfiguration) map[string]bool {
	return map[string]bool{
		"runtime": string(found.Runtime) != f.With["runtime"], "handler": sdk.ToString(found.Handler) != f.With["handler"],
		"memory": sdk.ToInt32(found.MemorySize) != f.memory(), "timeout": sdk.ToInt32(found.Timeout) != f.number("timeout"),
		"environment": !maps.Equal(orZero(found.Environment).Variables, f.environment()),
		"role":        lastPart(sdk.ToString(found.Role)) != f.ownName(),
	}
}

func (f function) apply(ctx context.Context) (outputs, error) {
	found, err := f.find(ctx)
	if err != nil {
		return nil, err
	}
	role, err := f.prepare(ctx)
	if err == nil && found == nil {
		err = f.create(ctx, role)
	}
	if err == nil {
		found, err = f.update(ctx, role)
	}
	if err != nil {
		return nil, err
	}
	return outputs{"name": f.name(), "arn": sdk.ToString(found.FunctionArn), "role": role}, nil
}

// prepare makes the role and the log group, and returns the role's ARN.
func (f function) prepare(ctx context.Context) (string, error) {
	role, err := f.createRole(ctx)
	if err != nil {
		return "", err
	}
	statements, err := f.permissions(role)
	if err == nil {
		err = f.grant(ctx, role, statements)
	}
	if err == nil {
		err = f.createLogGroup(ctx)
	}
	return role, err
}

func (f function) create(ctx context.Context, role string) error {
	zipped, _, err := f.code()
	if err != nil {
		return err
	}
	return f.retry(ctx, iamDelay, iamIsBehind, func() error {
		_, err := f.lambda.get().CreateFunction(ctx, &lambda.CreateFunctionInput{
			FunctionName: new(f.name()), Role: &role, Tags: f.tags(), Code: &types.FunctionCode{ZipFile: zipped},
			Runtime: types.Runtime(f.With["runtime"]), Handler: new(f.With["handler"]), MemorySize: new(f.memory()),
			Timeout: new(f.number("timeout")), Environment: &types.Environment{Variables: f.environment()},
		})
		return ignoring(err, conflict) // a request that was repeated
	})
}

// update changes the settings and then the code, each only if it differs. Lambda takes one change at a time.
func (f function) update(ctx context.Context, role string) (*types.FunctionConfiguration, error) {
	zipped, digest, err := f.code()
	if err != nil {
		return nil, err
	}
	found, err := f.settled(ctx, false)
	if err != nil {
		return nil, err
	}
	change := func(request func() error) {
		err = f.retry(ctx, iamDelay+", or Lambda to end another change", func(err error) bool { return iamIsBehind(err) || hasCode(err, conflict) }, request)
		if err == nil {
			found, err = f.settled(ctx, true)
		}
	}
	failed := failure(found) != ""
	if failed || f.changed(f.differences(found)) != "" {
		change(func() error {
			_, err := f.lambda.get().UpdateFunctionConfiguration(ctx, &lambda.UpdateFunctionConfigurationInput{
				FunctionName: new(f.name()), Role: &role, Runtime: types.Runtime(f.With["runtime"]), Handler: new(f.With["handler"]),
				MemorySize: new(f.memory()), Timeout: new(f.number("timeout")), Environment: &types.Environment{Variables: f.environment()},
			})
			return err
		})
	}
	if err == nil && sdk.ToString(found.CodeSha256) != digest {
		change(func() error {
			_, err := f.lambda.get().UpdateFunctionCode(ctx, &lambda.UpdateFunctionCodeInput{FunctionName: new(f.name()), ZipFile: zipped})
			return err
		})
	}
	return found, err
}

// failure says why Lambda could not make or change a function, or returns "".
func failure(found *types.FunctionConfiguration) string {
	switch {
	case found.State == types.StateFailed:
		return "Lambda could not start it: " + sdk.ToString(found.StateReason)
	case found.LastUpdateStatus == types.LastUpdateStatusFailed:
		return "Lambda could not change it: " + sdk.ToString(found.LastUpdateStatusReason)
	}
	return ""
}

// settled waits until no change is under way. If strict, a change that failed is an error.
func (f function) settled(ctx context.Context, strict bool) (found *types.FunctionConfiguration, err error) {
	err = poll(ctx, visibleWithin, f.waiting, func() (cause string, err error) {
		found, err = f.find(ctx)
		if err != nil || found == nil || found.State == types.StatePending || found.LastUpdateStatus == types.LastUpdateStatusInProgress {
			return "Lambda to make the function ready", err
		}
		if why := failure(found); strict && why != "" {
			return "", errors.New(why)
		}
		return "", nil
	})
	return found, err
}

func (f function) inspect(ctx context.Context) (string, error) {
	found, err := f.find(ctx)
	if err != nil || found == nil {
		return f.gone(), err
	}
	if why := failure(found); why != "" {
		return why, nil
	}
	_, digest, err := f.code()
	if err != nil {
		return "", fmt.Errorf("its code has a bad digest: %w", err)
	}
	statements, err := f.permissions(sdk.ToString(found.Role))
	if err != nil {
		return "", err
	}
	granted, err := f.granted(ctx, f.ownName(), statements)
	differs := f.differences(found)
	differs["code"], differs["permissions"] = sdk.ToString(found.CodeSha256) != digest, !granted
	return f.changed(differs), err
}

func (f function) remove(ctx context.Context) error {
	found, err := f.find(ctx)
	if err == nil && found != nil {
		err = f.retry(ctx, "Lambda to end another change", codes(conflict), func() error {
			_, err := f.lambda.get().DeleteFunction(ctx, &lambda.DeleteFunctionInput{FunctionName: new(f.name())})
			return ignoring(err, notFound)
		})
	}
	if err == nil {
		err = f.deleteLogGroup(ctx)
	}
	if err := sparing(ignoring(err, notFound)); err != nil {
		return err
	}
	return f.deleteRole(ctx)
}
