package aws

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
)

// A statement allows something.
type statement struct {
	Effect    string
	Principal map[string]string `json:",omitempty"`
	Action    []string
	Resource  []string `json:",omitempty"`
}

func document(statements ...statement) string {
	for i := range statements {
		statements[i].Effect = "Allow"
	}
	text, _ := json.Marshal(struct { // strings always encode
		Version   string
		Statement []statement
	}{"2012-10-17", statements})
	return string(text)
}

// samePolicy compares a policy as AWS gives it back with a document. IAM percent-encodes it, and S3
// writes a list of one as its item.
func samePolicy(found, wanted string) bool {
	if decoded, err := url.PathUnescape(found); err == nil {
		found = decoded
	}
	var a, b any
	return json.Unmarshal([]byte(found), &a) == nil && json.Unmarshal([]byte(wanted), &b) == nil && reflect.DeepEqual(unlisted(a), unlisted(b))
}

func unlisted(value any) any {
	switch v := value.(type) {
	case map[string]any:
		for key := range v {
			v[key] = unlisted(v[key])
		}
	case []any:
		for i := range v {
			v[i] = unlisted(v[i])
		}
		if len(v) == 1 {
			return v[0]
		}
	}
	return value
}

// A right is some actions on a resource, or on what its ARN with a suffix names.
type right struct{ actions, suffix string }

// rights holds, by service, what each word of an access allows.
var rights = map[string]map[string][]right{
	"s3": {
		"read":  {{"ListBucket", ""}, {"GetObject", "/*"}},
		"write": {{"PutObject DeleteObject AbortMultipartUpload", "/*"}},
	},
	"sqs": {
		"send":    {{"SendMessage", ""}},
		"receive": {{"ReceiveMessage DeleteMessage ChangeMessageVisibility GetQueueAttributes", ""}},
	},
	"dynamodb": {
		"read":   {{"GetItem BatchGetItem Query Scan ConditionCheckItem DescribeTable", ""}},
		"write":  {{"PutItem UpdateItem DeleteItem BatchWriteItem", ""}},
		"follow": {{"DescribeStream GetRecords GetShardIterator ListStreams", ""}},
	},
	"lambda": {"invoke": {{"InvokeFunction", ""}}},
	"cognito-idp": {
		"read":   {{"AdminGetUser ListUsers", ""}},
		"manage": {{"AdminGetUser ListUsers AdminCreateUser AdminDeleteUser AdminDisableUser AdminEnableUser AdminSetUserPassword AdminUpdateUserAttributes", ""}},
	},
	"logs": {"write": {{"CreateLogStream PutLogEvents", ":*"}}},
}

// allow returns the statements for an access, such as "read-write", to one resource.
func allow(access, resource string) ([]statement, error) {
	parsed, err := arn.Parse(resource)
	if err != nil {
		return nil, fmt.Errorf("%q is not an ARN", resource)
	}
	var statements []statement
	for word := range strings.SplitSeq(access, "-") {
		known := rights[parsed.Service]
		if known[word] == nil {
			return nil, fmt.Errorf("%s has no access %q, only %s", parsed.Service, word, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
		}
		for _, r := range known[word] {
			s := statement{Resource: []string{resource + r.suffix}}
			for action := range strings.FieldsSeq(r.actions) {
				s.Action = append(s.Action, parsed.Service+":"+action)
			}
			statements = append(statements, s)
		}
	}
	return statements, nil
}

// beside returns the ARN of another resource in the same account and region.
func beside(known, service, resource string) string {
	parsed, _ := arn.Parse(known) // AWS gave it, and refuses what comes of a bad one
	parsed.Service, parsed.Resource = service, resource
	return parsed.String()
}

// lastPart is the name at the end of an ARN.
func lastPart(of string) string { return of[strings.LastIndexAny(of, ":/")+1:] }
