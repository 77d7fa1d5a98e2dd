package spec

import (
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/solver"
)

// The limits of a specification: its bytes, its nesting, and any number or product of numbers.
const (
	MaxSize   = 1 << 20
	MaxDepth  = 100
	MaxNumber = 1_000_000_000_000
)

var connectives = map[string]string{
	"and": "and", "&": "and", "&&": "and", "or": "or", "|": "or", "||": "or",
	"->": "implies", "=>": "implies", "impl": "implies", "implies": "implies",
}

func isRelation(token string) bool {
	return slices.Contains([]string{"<", "<=", "=", ">=", ">", "!="}, token)
}

// Parse reads a specification. Its error is an *Error.
func Parse(text string) (*Spec, error) {
	if len(text) > MaxSize {
		return nil, errorAt(text, 0, "the specification is longer than %d MiB", MaxSize>>20)
	}
	p := &parser{scanner: scanner{text: text}}
	p.advance(0)
	root := p.chain()
	if p.at < len(text) {
		p.expected(`"and", "or", "implies" or the end`)
	}
	if p.err != nil {
		return nil, p.err
	}
	return &Spec{text, root, p.particulars}, nil
}

type parser struct {
	scanner
	depth int
	// local is set within what is said of one machine.
	local       bool
	particulars []addend
}

func (p *parser) enter() {
	if p.depth++; p.depth > MaxDepth {
		p.fail(p.at, "this is nested more than %d deep", MaxDepth)
	}
}

func (p *parser) leave() { p.depth-- }

func (p *parser) chain() statement {
	defer func(depth int) { p.depth = depth }(p.depth)
	from := p.at
	c := &chain{first: p.clause()}
	for token := p.peek(); connectives[token] != ""; token = p.peek() {
		connective := connectives[token]
		if len(c.links) > 0 && (connective == "implies" || connective != c.links[len(c.links)-1].connective) {
			p.enter()
		}
		p.accept(token)
		c.links = append(c.links, link{connective, p.clause()})
	}
	if c.span = (span{from, p.end}); len(c.links) == 0 {
		return c.first
	}
	return c
}

func (p *parser) clause() statement {
	p.enter()
	defer p.leave()
	from := p.at
	switch token := p.peek(); token {
	case "true", "True", "TRUE":
		p.accept(token)
		return &truth{span{from, p.end}}
	case "!":
		p.accept(token)
		of := p.clause()
		return &negation{span{from, p.end}, of}
	case "everywhere", "at":
		return p.each(token)
	case "not":
		p.fail(from, `write "!" for "not"`)
	case "(":
		if next := p.afterBrackets(); !isRelation(next) && next != "+" && next != "-" && next != "*" {
			return p.bracketed()
		}
	}
	c := &comparison{left: p.sum(), relation: p.relation(), right: p.sum()}
	c.span = span{from, p.end}
	return c
}

// bracketed widens the statement's span, so that it is quoted with its brackets.
func (p *parser) bracketed() statement {
	from := p.at
	p.expect("(")
	inner := p.chain()
	p.expect(")")
	inner.cover(span{from, p.end})
	return inner
}

func (p *parser) each(keyword string) statement {
	e := &each{span: span{from: p.at}}
	p.accept(keyword)
	if keyword == "at" {
		p.expect("{")
		e.machines.Names = p.names("a machine", ",")
		p.expect("}")
		p.particulars = append(p.particulars, addend{at: e.from, machines: e})
	}
	e.local = p.ofOneMachine(e.from, p.bracketed)
	e.to = p.end
	return e
}

func (p *parser) ofOneMachine(from int, parse func() statement) statement {
	if p.local {
		p.fail(from, "what is said of one machine cannot speak of other machines")
	}
	p.local = true
	defer func() { p.local = false }()
	return parse()
}

func (p *parser) names(what string, separators ...string) []string {
	names := []string{p.name(what)}
	for slices.ContainsFunc(separators, p.accept) {
		names = append(names, p.name(what))
	}
	return names
}

func (p *parser) relation() solver.Relation {
	token := p.peek()
	if !isRelation(token) {
		p.expected("a comparison (<, <=, =, >=, > or !=)")
	}
	p.accept(token)
	return solver.Relation(token)
}

func (p *parser) sum() []addend {
	p.enter()
	defer p.leave()
	sum := p.product()
	for {
		switch {
		case p.accept("+"):
			sum = append(sum, p.product()...)
		case p.accept("-"):
			sum = append(sum, p.scale(p.product(), -1)...)
		default:
			return sum
		}
	}
}

func (p *parser) product() []addend {
	product := p.factor()
	for at := p.at; p.accept("*"); at = p.at {
		factor := p.factor()
		if n, ok := constantOf(factor); ok {
			product = p.scale(product, n)
		} else if n, ok := constantOf(product); ok {
			product = p.scale(factor, n)
		} else {
			p.fail(at, "one side of * must be a number")
		}
	}
	return product
}

func constantOf(sum []addend) (n int64, ok bool) {
	for _, a := range sum {
		if n += a.weight; !a.constant() {
			return 0, false
		}
	}
	return n, true
}

func (p *parser) scale(sum []addend, by int64) []addend {
	if by == 1 {
		return sum
	}
	for i, a := range sum {
		if by != 0 && max(a.weight, -a.weight) > MaxNumber/max(by, -by) {
			p.fail(a.at, "the product is above the limit of %d", int64(MaxNumber))
		}
		sum[i].weight *= by
	}
	return sum
}

func (p *parser) factor() []addend {
	at := p.at
	if n, ok := p.number(); ok {
		return []addend{{at: at, weight: n}}
	}
	switch token := p.peek(); {
	case p.accept("#"):
		return []addend{p.thing()}
	case p.accept("("):
		sum := p.sum()
		p.expect(")")
		return sum
	case connectives[token] != "" || strings.HasPrefix(token, "@"):
		p.expected("a number or a count such as #name")
	}
	return []addend{{at: at, weight: 1, variable: p.name("a number or a count such as #name")}}
}

func (p *parser) thing() addend {
	p.enter()
	defer p.leave()
	a := addend{at: p.at, weight: 1}
	switch {
	case p.peek() != "(":
		name := p.name("a name after #")
		if a.thing = (&Thing{Type: name}); strings.HasPrefix(name, "@") {
			a.thing = &Thing{Port: name}
		}
	case p.afterBrackets() == "{":
		if a.machines = p.machines(); !a.machines.machines.All() {
			p.particulars = append(p.particulars, a)
		}
	default:
		p.accept("(")
		if a = p.thing(); a.thing != nil && a.thing.Type != "" && p.accept(",") {
			a.thing = &Thing{Repository: a.thing.Type, Package: p.packageName()}
			p.particulars = append(p.particulars, a)
		}
		p.expect(")")
	}
	return a
}

// packageName takes all up to the closing bracket, since a version may hold nearly anything.
func (p *parser) packageName() string {
	written := p.text[p.at:p.closing(1)]
	name := strings.TrimSpace(strings.ReplaceAll(written, `"`, ""))
	if name == "" {
		p.expected("a package")
		return ""
	}
	p.advance(len(written))
	return name
}

func (p *parser) machines() *each {
	e := &each{span: span{from: p.at}}
	p.expect("(")
	for more := !p.accept("_"); more; more = p.accept(";") {
		limit := Limit{Resource: p.name(`a resource or "_"`), Relation: p.relation()}
		var ok bool
		if limit.Amount, ok = p.number(); !ok {
			p.expected("a number")
		}
		e.machines.Limits = append(e.machines.Limits, limit)
	}
	p.expect(")")
	p.expect("{")
	if !p.accept("_") {
		e.machines.Repositories = p.names(`a repository or "_"`, "or", "|", "||")
	}
	p.expect(":")
	e.local = p.ofOneMachine(e.from, p.chain)
	p.expect("}")
	return e
}
