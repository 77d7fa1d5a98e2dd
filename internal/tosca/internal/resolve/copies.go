package resolve

import (
	"slices"

	model "github.com/lipari-deploy/lipari/internal/toscamodel"
)

// withCopies writes out the templates that are copies of others.
func (u *unit) withCopies(i item) item {
	if i.Kind != model.Map || !slices.ContainsFunc(i.Items, func(v value) bool { return v.Has("copy") }) {
		return i
	}
	i.Items = slices.Clone(i.Items)
	indexes, started := map[string]int{}, map[int]bool{}
	for index, key := range i.Keys {
		indexes[key.Text] = index
	}
	var expand func(index int, chain []string)
	expand = func(index int, chain []string) {
		from := i.Items[index].Get("copy")
		if started[index] || !from.Given() {
			return
		}
		started[index], chain = true, append(chain, i.Keys[index].Text)
		original, found := indexes[from.Text]
		switch {
		case !found:
			u.unknown(from, "there is nothing to copy named", func() []string { return namesOf(i.Keys, value.String) })
		case slices.Contains(chain, from.Text) || len(chain) > model.MaxDepth:
			u.fail(from.At, "a template is a copy of itself, or of too many in a row: %s", model.Chain(append(chain, from.Text)))
		default:
			expand(original, chain)
			i.Items[index] = u.overlay(i.Items[original], i.Items[index])
		}
	}
	for index := range i.Items {
		expand(index, nil)
	}
	return i
}

// overlay merges maps at every depth. Lists and calls are replaced whole.
func (u *unit) overlay(under, over value) value {
	u.spend(over.At, (14+len(over.Keys))*len(under.Keys))
	if under.Kind != model.Map || over.Kind != model.Map || u.called(under) != "" || u.called(over) != "" || u.overspent != nil {
		return over
	}
	merged := value{At: over.At, Kind: model.Map, Keys: slices.Clone(under.Keys), Items: slices.Clone(under.Items)}
	for key, v := range over.Entries() {
		if i := slices.IndexFunc(under.Keys, func(other value) bool { return other.Text == key.Text }); i >= 0 {
			merged.Keys[i], merged.Items[i] = key, u.overlay(under.Items[i], v)
		} else {
			merged.Keys, merged.Items = append(merged.Keys, key), append(merged.Items, v)
		}
	}
	return merged
}
