package planner

import "slices"

// trim drops the added instances that serve nothing that matters, and deletes those that are left
// over at the end.
func (q *quest) trim(acts []act) []act {
	defer q.rewind(0)
	q.do(acts...)
	var added []*actor
	for _, a := range acts {
		if a.from == nowhere && a.who.name == "" {
			added = append(added, a.who)
		}
	}
	keep := slices.Clone(q.named)
	if !slices.ContainsFunc(keep, q.atTarget) {
		if i := slices.IndexFunc(added, q.atTarget); i >= 0 {
			keep = append(keep, added[i])
		}
	}
	for before := -1; before != len(q.log); {
		before = len(q.log)
		for _, a := range added {
			if a.at != nowhere && !slices.Contains(keep, a) && !a.serving() {
				q.move(a, nowhere)
			}
		}
	}
	matters := suppliers(keep, q.log)
	return slices.DeleteFunc(slices.Clone(q.log), func(a act) bool { return !matters[a.who] && !matters[a.requirer] })
}

// serving says whether another instance is bound to the actor.
func (a *actor) serving() bool {
	return slices.ContainsFunc(a.at.provided, func(port string) bool {
		return slices.ContainsFunc(a.users[port], func(user *actor) bool { return user != a })
	})
}

// suppliers returns the actors, and all to which they are ever bound, directly or not.
func suppliers(actors []*actor, acts []act) map[*actor]bool {
	providers, found := map[*actor][]*actor{}, map[*actor]bool{}
	for _, a := range acts {
		if a.binds {
			providers[a.requirer] = append(providers[a.requirer], a.provider)
		}
	}
	for queue := slices.Clone(actors); len(queue) > 0; queue = queue[1:] {
		if !found[queue[0]] {
			found[queue[0]], queue = true, append(queue, providers[queue[0]]...)
		}
	}
	return found
}
