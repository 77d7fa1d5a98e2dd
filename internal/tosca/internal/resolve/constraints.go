package resolve

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"slices"

	"github.com/lipari-deploy/lipari/internal/diag"
	model "github.com/lipari-deploy/lipari/internal/toscamodel"
)

var (
	comparisons = words("equal greater_than greater_or_equal less_than less_or_equal")
	operators   = slices.Concat(comparisons, words("in_range valid_values length min_length max_length pattern schema"))
)

// constraints reads a list of the Simple Profile's clauses. The schema is nil if it is not known.
func (u *unit) constraints(list item, s *model.Schema) (constraints []model.Constraint) {
	for clause := range u.items(list) {
		constraints = append(constraints, u.clauses(clause, s)...)
	}
	return constraints
}

// clauses reads a map of operators. A bare value asks for equality.
func (u *unit) clauses(i item, s *model.Schema) (constraints []model.Constraint) {
	if v := u.value(i.value); v.Kind != model.Map {
		return []model.Constraint{{At: i.At, Operator: "equal", Operands: u.operands(s, []value{v}, u.strictness())}}
	}
	for clause := range u.entries(i) {
		if !slices.Contains(operators, clause.key.Text) {
			u.unknown(clause.key, "there is no constraint", func() []string { return operators })
		} else if c, ok := u.clause(clause, s); ok {
			constraints = append(constraints, c)
		}
	}
	return constraints
}

func (u *unit) clause(i item, s *model.Schema) (model.Constraint, bool) {
	c := model.Constraint{At: i.key.At, Operator: i.key.Text, Operands: []value{u.value(i.value)}}
	applies := func(bases string) bool {
		ok := s == nil || s.Type.Name == "" || slices.Contains(words(bases), s.Base)
		if !ok {
			u.fail(c.At, "%s does not apply to a value of type %s", c.Operator, s.Type.Name)
		}
		return ok
	}
	const ordered = "integer float scalar version timestamp string range"
	if !i.Given() {
		u.fail(c.At, "%s has no value", i.label())
		return c, false
	}
	switch c.Operator {
	case "schema":
		u.warn(c.At, "values are not checked against an external schema", "")
		return c, false
	case "pattern":
		return c, applies("string version timestamp") && u.expect(i, model.String) && u.checkPattern(i.value)
	case "length", "min_length", "max_length":
		c.Operands[0] = u.count(i)
		return c, applies("string list map") && c.Operands[0].Kind == model.Integer
	case "valid_values", "in_range":
		if c.Operands[0].Kind != model.List {
			return c, u.expect(i, model.List)
		}
		if c.Operands = c.Operands[0].Items; c.Operator == "in_range" && len(c.Operands) != 2 {
			u.fail(i.At, "in_range takes a lower and an upper bound")
			return c, false
		}
	}
	if c.Operator != "equal" && c.Operator != "valid_values" && !applies(ordered) {
		return c, false
	}
	before := len(u.checker.Problems())
	c.Operands = u.operands(s, c.Operands, u.strictness())
	return c, len(u.checker.Problems()) == before
}

// operands converts what a scalar is compared with to its type.
func (u *unit) operands(s *model.Schema, operands []value, how model.Strictness) []value {
	if s == nil || slices.Contains([]string{"", "list", "map", "range"}, s.Base) {
		return operands
	}
	bare := &model.Schema{Base: s.Base, Type: s.Type, Units: s.Units}
	if s.Base == "integer" && u.two {
		bare.Base = "float"
	} else if s.Base == "string" && !u.two {
		how = model.Loose
	}
	operands = slices.Clone(operands)
	for i, operand := range operands {
		if operand.Text != "UNBOUNDED" {
			operands[i] = u.checker.Conform(operand, bare, "what the value is compared with", how)
		}
	}
	return operands
}

// checkPattern tells whether a pattern can be used. One that needs backtracking gets only a warning.
func (u *unit) checkPattern(v value) bool {
	_, err := regexp.Compile(v.Text)
	fault, _ := errors.AsType[*syntax.Error](err)
	switch {
	case fault == nil:
	case slices.Contains([]syntax.ErrorCode{syntax.ErrInvalidPerlOp, syntax.ErrInvalidEscape, syntax.ErrInvalidNamedCapture, syntax.ErrInvalidRepeatSize, syntax.ErrInvalidRepeatOp}, fault.Code):
		u.warn(v.At, "values are not checked against this pattern, since RE2 has no "+diag.Quote(fault.Expr), "")
	default:
		u.fail(v.At, "this is not a regular expression: %s", fault.Code)
	}
	return err == nil
}

// condition reads a call of TOSCA 2.0 that gives a boolean, or returns Null.
func (u *unit) condition(i item) value {
	if !i.Given() {
		u.expect(i, model.Map)
		return value{}
	}
	v := u.value(i.value)
	if base := u.gives(v); v.Kind != model.Call && v.Kind != model.Boolean || base != "" && base != "boolean" {
		u.problems.Add(i.At, i.label()+" must be a function that gives a boolean", "write one such as {$greater_than: [$value, 0]}")
		return value{}
	}
	return v
}

// conjuncts splits a condition into those that must all hold.
func conjuncts(condition value) (parts []value) {
	if condition.Kind != model.Call || condition.Text != "and" {
		if condition.Given() {
			parts = append(parts, condition)
		}
		return parts
	}
	for _, part := range condition.Items {
		parts = append(parts, conjuncts(part)...)
	}
	return parts
}

// simplify words a condition as a constraint on its first argument, if it compares that with constants.
func simplify(condition value) (subject value, c model.Constraint, ok bool) {
	c = expression(condition)
	if condition.Kind != model.Call || len(condition.Items) != 2 || condition.Items[0].Kind != model.Call || !condition.Items[1].Constant() {
		return subject, c, false
	}
	subject, operand := condition.Items[0], condition.Items[1]
	simple := model.Constraint{At: condition.At, Operator: condition.Text, Operands: []value{operand}}
	lengths := map[string]string{"equal": "length", "greater_or_equal": "min_length", "less_or_equal": "max_length"}
	switch {
	case subject.Text == "length" && len(subject.Items) == 1 && lengths[condition.Text] != "" && operand.Kind == model.Integer:
		subject, simple.Operator = subject.Items[0], lengths[condition.Text]
	case condition.Text == "valid_values" && operand.Kind == model.List:
		simple.Operands = operand.Items
	case !slices.Contains(comparisons, condition.Text):
		return subject, c, false
	}
	return subject, simple, subject.Kind == model.Call
}

func expression(condition value) model.Constraint {
	return model.Constraint{At: condition.At, Operator: model.Expression, Operands: []value{condition}}
}

// validation reads a clause of TOSCA 2.0.
func (u *unit) validation(i item, s *model.Schema) (constraints []model.Constraint) {
	for _, condition := range conjuncts(u.condition(i)) {
		subject, c, ok := simplify(condition)
		switch {
		case !ok || subject.Text != "value" || len(subject.Items) > 0:
			c = expression(condition)
		case c.Operator == condition.Text:
			c.Operands = u.operands(s, c.Operands, model.Exact)
		}
		constraints = append(constraints, c)
	}
	return constraints
}

// asCall words a constraint on a subject as a call.
func asCall(c model.Constraint, subject value) value {
	call := func(function string, arguments ...value) value { return model.NewCall(c.At, function, arguments...) }
	switch c.Operator {
	case "valid_values":
		return call(c.Operator, subject, value{Kind: model.List, Items: c.Operands})
	case "in_range":
		if c.Operands[1].Text == "UNBOUNDED" {
			return call("greater_or_equal", subject, c.Operands[0])
		}
		return call("and", call("greater_or_equal", subject, c.Operands[0]), call("less_or_equal", subject, c.Operands[1]))
	case "length":
		return call("equal", call("length", subject), c.Operands[0])
	case "min_length":
		return call("greater_or_equal", call("length", subject), c.Operands[0])
	case "max_length":
		return call("less_or_equal", call("length", subject), c.Operands[0])
	case "pattern":
		return call("matches", subject, model.Text("^(?:"+c.Operands[0].Text+")$"))
	}
	return call(c.Operator, subject, c.Operands[0])
}
