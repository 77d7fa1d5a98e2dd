package zephyrus_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/lipari-deploy/lipari/internal/spec"
	"github.com/lipari-deploy/lipari/internal/testseed"
	"github.com/lipari-deploy/lipari/internal/zephyrus"
)

func TestMain(m *testing.M) { testseed.MainWith(m, 300) }

var (
	typeNames    = []string{"A", "B"}
	packageNames = []string{"p", "q", "r"}
)

func draw[T int | int64 | string | bool](t *rapid.T, values ...T) T {
	return rapid.SampledFrom(values).Draw(t, "choice")
}

func ram(amount int64) zephyrus.Map[int64] { return zephyrus.Map[int64]{"ram": amount} }

func drawUniverse(t *rapid.T, repositories []string) *zephyrus.Universe {
	u := &zephyrus.Universe{Implementation: zephyrus.Map[[]zephyrus.PackageName]{}}
	for i, name := range typeNames {
		ports := zephyrus.Ports{Provide: zephyrus.Map[zephyrus.Arity]{"@" + name: zephyrus.Arity(draw(t, 2, 1, 3))}}
		ports.Require = zephyrus.Map[zephyrus.Arity]{"@" + typeNames[1-i]: zephyrus.Arity(draw(t, 0, 0, 1, 2))}
		if draw(t, false, false, false, false, true) {
			ports.Conflict = []string{"@" + draw(t, typeNames...)}
		}
		u.Types = append(u.Types, zephyrus.Type{Name: name, Consume: ram(draw[int64](t, 1, 2)), States: []zephyrus.State{{Ports: ports}}})
		for range draw(t, 1, 2, 0) {
			option := zephyrus.PackageName{Repository: draw(t, repositories...), Package: draw(t, packageNames...)}
			u.Implementation[name] = append(u.Implementation[name], option)
		}
	}
	for _, name := range repositories {
		r := zephyrus.Repository{Name: name}
		for _, name := range packageNames {
			p := zephyrus.Package{Name: name}
			switch draw(t, 0, 1, 2, 3, 4) {
			case 1, 2:
				p.Depend = [][]string{{draw(t, packageNames...), draw(t, "absent", "p", "q")}}
			case 3:
				p.Conflict = []string{draw(t, packageNames...)}
			case 4:
				p.Consume = ram(1)
			}
			r.Packages = append(r.Packages, p)
		}
		u.Repositories = append(u.Repositories, r)
	}
	return u
}

func drawStart(t *rapid.T, repositories []string) *zephyrus.Configuration {
	c := &zephyrus.Configuration{}
	for m := range draw(t, 2, 4-len(repositories)) {
		l := zephyrus.Location{
			Name: fmt.Sprint("m", m), Repository: draw(t, repositories...), Resources: ram(draw[int64](t, 3, 2)), Cost: draw[int64](t, 1, 3, 0),
			Packages: packageNames[:draw(t, 0, 0, 1, 3)],
		}
		for i := range draw(t, 0, 1, 2) {
			c.Components = append(c.Components, zephyrus.Component{Name: fmt.Sprint("old", m, i), Type: draw(t, typeNames...), Location: l.Name})
		}
		c.Locations = append(c.Locations, l)
	}
	return c
}

// A phrase is a piece of a specification, with what it comes to on some machines. Truth is 1.
type phrase struct {
	text  string
	value func(machines []machine, x int) int
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}

func summed(text string, each func(m []machine, x int) int) phrase {
	return phrase{text, func(machines []machine, x int) (sum int) {
		for i := range machines {
			sum += each(machines[i:i+1], x)
		}
		return sum
	}}
}

func drawNumber(t *rapid.T, u *zephyrus.Universe, local bool) phrase {
	i, repository := draw(t, 0, 1), u.Repositories[draw(t, 0, len(u.Repositories)-1)].Name
	switch sort := draw(t, 0, 0, 0, 1, 2, 3, 4, 5); {
	case sort == 1:
		arity := int(u.Types[i].States[0].Provide["@"+typeNames[i]])
		return summed("#@"+typeNames[i], func(m []machine, _ int) int { return arity * m[0].counts[i] })
	case sort == 2:
		return summed(fmt.Sprintf("#(%s, %s)", repository, packageNames[i]), func(m []machine, _ int) int {
			return oneIf(m[0].Repository == repository && slices.Contains(m[0].Packages, packageNames[i]))
		})
	case sort == 3:
		return phrase{"x", func(_ []machine, x int) int { return x }}
	case sort >= 4 && !local:
		inner, least, filter := drawStatement(t, u, 0, true), draw[int64](t, 0, 3), draw(t, "_", repository)
		return summed(fmt.Sprintf("#(ram >= %d){%s : %s}", least, filter, inner.text), func(m []machine, x int) int {
			return oneIf(m[0].Resources["ram"] >= least && (filter == "_" || m[0].Repository == filter)) * inner.value(m, x)
		})
	}
	return summed("#"+typeNames[i], func(m []machine, _ int) int { return m[0].counts[i] })
}

func drawStatement(t *rapid.T, u *zephyrus.Universe, depth int, local bool) phrase {
	switch sort := draw(t, 0, 0, 1, 2, 3, 4); {
	case depth == 0 || sort == 0:
	case sort < 3 || local:
		a, b, connective := drawStatement(t, u, depth-1, local), drawStatement(t, u, depth-1, local), draw(t, "or", "=>")
		return phrase{fmt.Sprintf("(%s %s %s)", a.text, connective, b.text), func(m []machine, x int) int {
			return max(a.value(m, x)^oneIf(connective == "=>"), b.value(m, x))
		}}
	case sort == 3:
		inner := drawStatement(t, u, depth-1, true)
		count := summed("", inner.value)
		return phrase{"everywhere(" + inner.text + ")", func(m []machine, x int) int { return oneIf(count.value(m, x) == len(m)) }}
	default:
		inner := drawStatement(t, u, depth-1, true)
		return phrase{"at{m1}(" + inner.text + ")", func(m []machine, x int) int { return inner.value(m[1:2], x) }}
	}
	a, b, weight, n, relation := drawNumber(t, u, local), drawNumber(t, u, local), draw(t, 0, 1, 2), draw(t, 1, 0, 2), draw(t, ">=", "<=", "=", "!=")
	return phrase{fmt.Sprintf("%s %s %d * %s + %d", a.text, relation, weight, b.text, n), func(m []machine, x int) int {
		d := a.value(m, x) - weight*b.value(m, x) - n
		return oneIf(relation == ">=" && d >= 0 || relation == "<=" && d <= 0 || relation == "=" && d == 0 || relation == "!=" && d != 0)
	}}
}

func TestEveryObjectiveMatchesBruteForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		repositories := []string{"one", "two"}[:draw(t, 1, 1, 2)]
		p := zephyrus.Problem{Universe: drawUniverse(t, repositories), Start: drawStart(t, repositories)}
		rule, least := drawStatement(t, p.Universe, 2, false), draw(t, 1, 2, 0, 3)
		text := fmt.Sprintf("x <= 2 and #A + #B >= %d and %s", least, rule.text)
		valid := func(machines []machine, x int) bool {
			totals := totalsOf(machines)
			return x <= 2 && totals[0]+totals[1] >= least && bindable(p.Universe, totals) && rule.value(machines, x) == 1
		}
		var err error
		if p.Spec, err = spec.Parse(text); err != nil {
			t.Fatal(text, err)
		}
		best := bruteForce(p, valid)
		for _, name := range zephyrus.Objectives {
			p.Objective = zephyrus.Objective(name)
			want := best[p.Objective]
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			a, err := zephyrus.Solve(ctx, p)
			cancel()
			if err == nil && a.Status == zephyrus.Infeasible && want == nil {
				return
			}
			if err != nil || a.Status != zephyrus.Optimal || !slices.Equal(a.Score, want) || a.Bound != want[0] {
				t.Fatalf("%s: %s\n%+v\n%+v\ngot %+v, %v\nwant %v", name, text, p.Universe, p.Start, a, err, want)
			}
			machines := machinesOf(p, a)
			if !valid(machines, a.Variables["x"]) || !slices.Equal(scores(p, machines)[p.Objective], want) ||
				slices.ContainsFunc(machines, func(m machine) bool { return !m.sound(p.Universe) }) {
				t.Fatalf("%s: %s\n%+v\n%+v\nis not met by %+v", name, text, p.Universe, p.Start, a)
			}
		}
	})
}
