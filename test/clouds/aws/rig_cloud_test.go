//go:build linux

package aws

import (
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/lipari-deploy/lipari/test/internal/faults"
)

// A cloud is moto behind the fault proxy, with what AWS documents and moto lacks: client tokens,
// late visibility, empty pages, pending instances, groups in use, capacity, prices and quotas.
type cloud struct {
	proxy *faults.Proxy

	mu sync.Mutex
	// lag is how many requests deny a new instance or group, and hidden how many still do, by id.
	lag    int
	hidden map[string]int
	// full tells whether a zone has no capacity. refusals answer the actions that they name.
	full     func(zone string) bool
	refusals map[string]faults.Reply
	// hourly is nil, and vCPUs 0, where the credentials may not read them.
	hourly map[string]string
	vCPUs  int
	// launched is called once an instance exists, before its reply is sent.
	launched func()
	// reword changes what listings say.
	reword   func(string) string
	launches map[string]launch
	pending  map[string]bool
	calls    map[string]int
}

type launch struct {
	id     string
	params url.Values
	reply  faults.Reply
}

var (
	everyFault = []faults.Rule{
		{Fault: faults.Lost, Share: 1, Times: 1, Match: isAction("RunInstances")},
		{Fault: faults.Lost, Share: 1, Times: 1, Match: isAction("CreateSecurityGroup")},
		{Fault: faults.FailedAfter, Share: 1, Times: 1, Match: isAction("RunInstances")},
		{Fault: faults.Throttled, Share: 0.03},
		{Fault: faults.Failed, Share: 0.02},
		{Fault: faults.Lost, Share: 0.2, Match: isChange},
	}
	newID = regexp.MustCompile(`<instanceId>(i-\w+)<|<CreateSecurityGroupResponse[\s\S]*<groupId>(sg-\w+)<`)
	// catalogue keeps the answers about instance types, which take moto seconds and never change.
	catalogue sync.Map
)

func newCloud(t *testing.T, rules ...faults.Rule) *cloud {
	t.Helper()
	emptyAccount(t)
	c := &cloud{
		hidden: map[string]int{}, refusals: map[string]faults.Reply{}, launches: map[string]launch{},
		pending: map[string]bool{}, calls: map[string]int{},
		full: func(string) bool { return false }, launched: func() {}, reword: strings.Clone,
	}
	c.proxy = faults.New(faults.Options{Upstream: motoURL, Seed: 1, Rules: rules, Hook: c.answer, Refusal: wordFault})
	server := httptest.NewServer(c.proxy)
	t.Cleanup(server.Close)
	t.Setenv("AWS_ENDPOINT_URL", server.URL)
	return c
}

func (c *cloud) set(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
}

func (c *cloud) count(action string) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.calls[action]
}

func actionOf(request faults.Request) (string, url.Values) {
	if _, action, isJSON := strings.Cut(request.Header.Get("X-Amz-Target"), "."); isJSON {
		return action, nil
	}
	params, _ := url.ParseQuery(string(request.Body))
	return params.Get("Action"), params
}

func isAction(want string) func(faults.Request) bool {
	return func(request faults.Request) bool {
		action, _ := actionOf(request)
		return action == want
	}
}

func isChange(request faults.Request) bool {
	action, _ := actionOf(request)
	return !strings.HasPrefix(action, "Describe") && !strings.HasPrefix(action, "Get")
}

func ec2Error(status int, code, message string) faults.Reply {
	return faults.Reply{Status: status, Body: fmt.Appendf(nil,
		"<Response><Errors><Error><Code>%s</Code><Message>%s</Message></Error></Errors><RequestID>1</RequestID></Response>", code, message)}
}

func wordFault(request faults.Request, fault faults.Fault) faults.Reply {
	switch _, params := actionOf(request); {
	case params == nil:
		return jsonError(http.StatusBadRequest, "ThrottlingException")
	case fault == faults.Throttled:
		return ec2Error(http.StatusServiceUnavailable, "RequestLimitExceeded", "Request limit exceeded.")
	}
	return ec2Error(http.StatusInternalServerError, "InternalError", "An internal error has occurred.")
}

func (c *cloud) answer(request faults.Request, forward func(faults.Request) faults.Reply) faults.Reply {
	c.mu.Lock()
	defer c.mu.Unlock()
	action, params := actionOf(request)
	c.calls[action]++
	if reply, refused := c.refusals[action]; refused {
		return reply
	}
	if strings.Contains(action, "Address") {
		return c.answerAddress(action, request, forward)
	}
	if reply, denied := c.denyNew(request); denied {
		return reply
	}
	send := func() faults.Reply { return forward(request) }
	switch {
	case action == "GetProducts":
		return c.products(request.Body)
	case action == "GetServiceQuota":
		return c.quota(request.Body)
	case action == "RunInstances":
		return c.launch(params, send)
	case action == "CreateSecurityGroup":
		reply := send()
		c.hideNew(reply)
		return reply
	case action == "DeleteSecurityGroup" && current().isUsed(params.Get("GroupId")):
		return ec2Error(http.StatusBadRequest, "DependencyViolation", "The group has a dependent object.")
	case action == "TerminateInstances" && !current().has(params.Get("InstanceId.1")):
		// EC2 lets an instance be terminated twice, and moto does not.
		return faults.Reply{Status: http.StatusOK, Body: []byte("<TerminateInstancesResponse/>")}
	case strings.HasPrefix(action, "Describe"):
		return c.describe(action, params, request, forward)
	}
	return send()
}

func current() snapshot {
	s, err := takeSnapshot(context.Background())
	if err != nil {
		panic(err)
	}
	return s
}

func (c *cloud) hideNew(reply faults.Reply) (id string) {
	if match := newID.FindSubmatch(reply.Body); match != nil {
		id = cmp.Or(string(match[1]), string(match[2]))
		c.hidden[id] = c.lag
	}
	return id
}

// conceals returns the id of a hidden resource that a text mentions, and brings it nearer to light.
func (c *cloud) conceals(text []byte) string {
	for id, left := range c.hidden {
		if left > 0 && bytes.Contains(text, []byte(id)) {
			c.hidden[id]--
			return id
		}
	}
	return ""
}

func (c *cloud) denyNew(request faults.Request) (reply faults.Reply, denied bool) {
	id, code := c.conceals(request.Body), "InvalidGroup.NotFound"
	if strings.HasPrefix(id, "i-") {
		code = "InvalidInstanceID.NotFound"
	}
	return ec2Error(http.StatusBadRequest, code, id+" does not exist"), id != ""
}

func (c *cloud) launch(params url.Values, send func() faults.Reply) faults.Reply {
	token := params.Get("ClientToken")
	if earlier, used := c.launches[token]; used {
		switch {
		case earlier.params.Encode() != params.Encode():
			return ec2Error(http.StatusBadRequest, "IdempotentParameterMismatch", "The token was used with other arguments.")
		case !current().has(earlier.id):
			return ec2Error(http.StatusBadRequest, "IdempotentInstanceTerminated", "The token belongs to a terminated instance.")
		}
		return earlier.reply
	}
	subnets, err := moto.DescribeSubnets(context.Background(), &ec2.DescribeSubnetsInput{SubnetIds: params["NetworkInterface.1.SubnetId"]})
	if err != nil {
		panic(err)
	}
	if zone := *subnets.Subnets[0].AvailabilityZone; c.full(zone) {
		return ec2Error(http.StatusInternalServerError, "InsufficientInstanceCapacity", "There is not sufficient capacity in "+zone+".")
	}
	reply := send()
	if id := c.hideNew(reply); id != "" {
		c.launches[token], c.pending[id] = launch{id, params, reply}, true
		c.launched()
	}
	return reply
}

// describe starts every listing with an empty page, which EC2 is free to do.
func (c *cloud) describe(action string, params url.Values, request faults.Request, forward func(faults.Request) faults.Reply) faults.Reply {
	id := params.Get("InstanceId.1")
	if id == "" && !params.Has("NextToken") {
		return faults.Reply{Status: http.StatusOK, Body: fmt.Appendf(nil, "<%sResponse><nextToken>rest</nextToken></%[1]sResponse>", action)}
	}
	params.Del("NextToken")
	request.Body = []byte(params.Encode())
	if strings.HasPrefix(action, "DescribeInstanceType") {
		if _, known := catalogue.Load(params.Encode()); !known {
			catalogue.Store(params.Encode(), forward(request))
		}
		reply, _ := catalogue.Load(params.Encode())
		return reply.(faults.Reply)
	}
	reply := forward(request)
	reply.Body = []byte(c.reword(string(c.withoutHidden(reply.Body))))
	if c.pending[id] {
		delete(c.pending, id)
		reply.Body = bytes.Replace(reply.Body, []byte("<name>running</name>"), []byte("<name>pending</name>"), 1)
	}
	return reply
}

// withoutHidden cuts from a listing the items that mention a hidden resource.
func (c *cloud) withoutHidden(body []byte) []byte {
	const itemDepth = 3
	decoder := xml.NewDecoder(bytes.NewReader(body))
	var kept []byte
	for depth := 0; ; {
		start := decoder.InputOffset()
		token, err := decoder.Token()
		if err != nil {
			return kept
		}
		switch token.(type) {
		case xml.EndElement:
			depth--
		case xml.StartElement:
			if depth++; depth == itemDepth && decoder.Skip() == nil {
				if depth--; c.conceals(body[start:decoder.InputOffset()]) != "" {
					continue
				}
			}
		}
		kept = append(kept, body[start:decoder.InputOffset()]...)
	}
}
