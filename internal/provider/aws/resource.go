package aws

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lipari-deploy/lipari/internal/agent"
)

type outputs = map[string]string

// A keeper looks after one resource. Each method may be cut short anywhere, and called again.
type keeper interface {
	apply(ctx context.Context) (outputs, error)
	// inspect says how the resource differs from what apply makes, or returns "".
	inspect(ctx context.Context) (string, error)
	remove(ctx context.Context) error
}

// A resource is what all keepers are made of.
type resource struct {
	*account
	*agent.Resource
	deployment string
	waiting    func(cause string)
}

func (p *Provider) keeper(ctx context.Context, deployment string, wanted *agent.Resource, waiting func(string)) (keeper, resource, error) {
	a, err := p.connect(ctx)
	r := resource{a, wanted, deployment, waiting}
	k := map[string]keeper{
		"bucket": bucket{r}, "website": website{bucket{r}}, "queue": queue{r}, "table": table{r}, "function": function{r},
		"api": api{r}, "rule": rule{r}, "user-pool": userPool{r}, "credentials": user{r},
		"notification": notification{r}, "poller": poller{r}, "route": route{r}, "rule-target": ruleTarget{r}, "destination": destination{r},
	}[wanted.Kind]
	if k == nil {
		err = fmt.Errorf("AWS hosts no resource of the kind %q", wanted.Kind)
	}
	return k, r, err
}

// Apply makes, updates or removes a resource, and returns its outputs once AWS shows the change.
func (p *Provider) Apply(ctx context.Context, deployment string, wanted *agent.Resource, waiting func(cause string)) (map[string]string, error) {
	k, r, err := p.keeper(ctx, deployment, wanted, waiting)
	if err != nil {
		return nil, err
	}
	if wanted.Absent {
		return nil, r.cannot("remove the "+r.Kind, k.remove(ctx))
	}
	made, err := k.apply(ctx)
	if err == nil {
		err = poll(ctx, settleWithin, waiting, func() (string, error) {
			fault, err := k.inspect(ctx)
			if fault != "" {
				fault = "AWS to show the change (" + fault + ")"
			}
			return fault, err
		})
	}
	return made, r.cannot("set up the "+r.Kind, err)
}

// Inspect says how a resource differs from what it should be, or returns "".
func (p *Provider) Inspect(ctx context.Context, deployment string, wanted *agent.Resource) (string, error) {
	k, r, err := p.keeper(ctx, deployment, wanted, silently)
	if err != nil {
		return "", err
	}
	fault, err := k.inspect(ctx)
	if errors.Is(err, errForeign) {
		return err.Error(), nil
	}
	return fault, r.cannot("look at the "+r.Kind+" of "+r.Owner, err)
}

// maxLabel keeps a name within the 63 characters of a bucket's.
const maxLabel = 48

// ownName is one that nothing else has, and that is the same after a crash.
func (r resource) ownName() string {
	label := strings.TrimRight(r.Label[:min(len(r.Label), maxLabel)], "-")
	return fmt.Sprintf("%s-%.6x", label, sha256.Sum256([]byte(r.deployment+" "+r.Owner)))
}

func (r resource) name() string { return cmp.Or(r.With["name"], r.ownName()) }

func (r resource) tags() map[string]string {
	return map[string]string{deploymentTag: r.deployment, nameTag: r.Owner}
}

// tagList words the tags for an API that takes a list.
func tagList[T any](r resource, tag func(key, value *string) T) []T {
	return []T{tag(new(deploymentTag), &r.deployment), tag(new(nameTag), &r.Owner)}
}

var errForeign = errors.New("is taken")

// claim refuses an existing resource that has a name of the user's choosing and is not this one.
func (r resource) claim(tags map[string]string) error {
	switch {
	case r.With["name"] == "" || tags[deploymentTag] == r.deployment && tags[nameTag] == r.Owner:
		return nil
	case tags[deploymentTag] == r.deployment:
		return fmt.Errorf("the name %s %w by %s; choose another, or remove that first", r.name(), errForeign, tags[nameTag])
	}
	return fmt.Errorf("the name %s %w by a %s that this deployment did not make; choose another, or leave it out", r.name(), errForeign, r.Kind)
}

// sparing lets a removal pass over what belongs to others.
func sparing(err error) error {
	if errors.Is(err, errForeign) {
		return nil
	}
	return err
}

func (r resource) number(setting string) int32 {
	n, _ := strconv.ParseInt(r.With[setting], 10, 32) // AWS refuses a 0 where it needs more
	return int32(n)
}

func (r resource) flag(setting string) bool { return r.With[setting] == "true" }

func (r resource) gone() string { return fmt.Sprintf("the %s %s is gone", r.Kind, r.name()) }

// changed names the settings that differ, or returns "".
func (r resource) changed(differs map[string]bool) string {
	var names []string
	for name, different := range differs {
		if different {
			names = append(names, name)
		}
	}
	if slices.Sort(names); len(names) == 0 {
		return ""
	}
	return fmt.Sprintf("the %s differs in its %s", r.Kind, strings.Join(names, ", "))
}

// A use is one line of the setting "uses": a name, then words of the form KEY=VALUE.
type use struct {
	name   string
	values map[string]string
}

func (r resource) uses() []use {
	var all []use
	for line := range strings.Lines(r.With["uses"]) {
		if words := strings.Fields(line); len(words) > 0 {
			u := use{words[0], map[string]string{}}
			for _, word := range words[1:] {
				key, value, _ := strings.Cut(word, "=")
				u.values[key] = value
			}
			all = append(all, u)
		}
	}
	return all
}
