package aws

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/lipari-deploy/lipari/internal/lazy"
)

const getCredentials = "run `aws configure` or `aws sso login`, or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"

// deniedAction finds the permission in a refusal. It can differ from the operation: a launch also
// needs ec2:CreateTags.
var deniedAction = lazy.Regexp(`not authorized to perform: ([\w-]+:\w+)`)

// refusal returns the code and the message with which AWS refused, or nothing if it did not.
func refusal(err error) (code, message string) {
	if refused, ok := errors.AsType[smithy.APIError](err); ok {
		return refused.ErrorCode(), strings.TrimRight(refused.ErrorMessage(), ". ")
	}
	return "", ""
}

func hasCode(err error, codes ...string) bool {
	code, _ := refusal(err)
	return slices.Contains(codes, code)
}

// ignoring returns nil for an error that has one of the codes.
func ignoring(err error, codes ...string) error {
	if hasCode(err, codes...) {
		return nil
	}
	return err
}

func lacksCapacity(err error) bool {
	code, message := refusal(err)
	return isCapacityCode(code) || code == "Unsupported" && strings.Contains(message, "Availability Zone")
}

func isCapacityCode(code string) bool {
	return slices.Contains([]string{
		"InsufficientInstanceCapacity", "InsufficientCapacity", "InsufficientHostCapacity",
		"InsufficientVolumeCapacity", "InsufficientFreeAddressesInSubnet",
	}, strings.TrimPrefix(code, "Server."))
}

// hadNoEffect tells whether a failed request surely created nothing.
func hadNoEffect(err error) bool {
	response, ok := errors.AsType[*smithyhttp.ResponseError](err)
	return lacksCapacity(err) || ok && response.HTTPStatusCode()/100 == 4
}

// cannot words the failure of a request, with its cause and the remedy. It passes nil through.
func (a *account) cannot(action string, err error) error {
	if err == nil {
		return nil
	}
	code, message := refusal(err)
	if code == "" {
		return fmt.Errorf("cannot %s: %w", action, err)
	}
	return fmt.Errorf("cannot %s: %s", action, a.explain(code, message, err))
}

func (a *account) explain(code, message string, err error) string {
	message, _, _ = strings.Cut(message, " Encoded authorization failure message")
	words := code + ": " + message
	switch code {
	case "AuthFailure", "InvalidClientTokenId", "SignatureDoesNotMatch", "UnrecognizedClientException":
		return fmt.Sprintf("AWS does not accept the credentials from %s (%s); correct them, and check that the account has enabled %s",
			a.source, words, a.region)
	case "ExpiredToken", "ExpiredTokenException", "RequestExpired":
		return fmt.Sprintf("the credentials from %s have expired, or this host's clock is wrong (%s); %s", a.source, words, getCredentials)
	case "UnauthorizedOperation", "AccessDenied", "AccessDeniedException":
		return fmt.Sprintf("the credentials lack the permission %s (%s); add it to their IAM policy", missingPermission(message, err), words)
	case "RequestLimitExceeded", "Throttling", "ThrottlingException":
		return fmt.Sprintf("AWS keeps throttling the account's requests (%s); try again in a few minutes", words)
	}
	if strings.HasSuffix(code, "LimitExceeded") {
		return fmt.Sprintf("a quota of the account in %s is exhausted (%s); %s", a.region, words, raiseQuota)
	}
	return "AWS answered " + words
}

func missingPermission(message string, err error) string {
	if match := deniedAction().FindStringSubmatch(message); match != nil {
		return match[1]
	}
	if operation, ok := errors.AsType[*smithy.OperationError](err); ok {
		return strings.ToLower(strings.ReplaceAll(operation.Service(), " ", "")) + ":" + operation.Operation()
	}
	return "for this request"
}
