package resolve

import (
	"slices"

	model "github.com/lipari-deploy/lipari/internal/toscamodel"
)

var (
	functionKeys  = keys("signatures description metadata", "", "")
	signatureKeys = keys("arguments optional_arguments variadic result implementation", "", "")
)

// A function is one that a template of TOSCA 2.0 defines.
type function struct {
	unit       *unit
	source     item
	defined    bool
	signatures []signature
}

type signature struct {
	arguments []*model.Schema
	required  int
	variadic  bool
	result    *model.Schema
}

func (u *unit) function(name string) (f *function) {
	if u.two {
		u.reach(name, func(from *unit, name string) bool {
			f = from.functions[name]
			return f != nil
		})
	}
	return f
}

func (f *function) define() {
	if f.defined {
		return
	}
	f.defined = true
	u := f.unit
	b := u.block(f.source, functionKeys)
	u.text(b.get("description"))
	u.metadata(b.get("metadata"))
	list, ok := u.require(b, "signatures")
	if !ok {
		return
	}
	for entry := range u.items(list) {
		b := u.block(entry, signatureKeys)
		s := signature{variadic: u.flag(b.get("variadic"), false), result: u.subschema(b.get("result"), nil)}
		for argument := range u.items(b.get("arguments")) {
			s.arguments, s.required = append(s.arguments, u.subschema(argument, nil)), s.required+1
		}
		for argument := range u.items(b.get("optional_arguments")) {
			s.arguments = append(s.arguments, u.subschema(argument, nil))
		}
		u.implementation(&model.Operation{}, b.get("implementation"))
		f.signatures = append(f.signatures, s)
	}
}

func (f *function) check(u *unit, call value) {
	f.define()
	u.spend(call.At, 100*len(f.signatures))
	if len(f.signatures) > 0 && !slices.ContainsFunc(f.signatures, func(s signature) bool { return s.accepts(u, call.Items) }) {
		u.fail(call.At, "these arguments fit no signature of %s", call.Text)
	}
}

func (s signature) accepts(u *unit, arguments []value) bool {
	least := s.required
	if s.variadic && least == len(s.arguments) {
		least--
	}
	if len(arguments) < least || len(arguments) > len(s.arguments) && (!s.variadic || len(s.arguments) == 0) {
		return false
	}
	for i, argument := range arguments {
		want := s.arguments[min(i, len(s.arguments)-1)]
		if !u.checker.Fits(argument, want, model.Exact) || !compatible(u.gives(argument), want) {
			return false
		}
	}
	return true
}
