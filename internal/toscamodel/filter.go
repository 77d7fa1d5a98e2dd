package toscamodel

// Meets tells whether a node could be the target of an open requirement: by its type, its
// capabilities and the filter. A condition on a property without a value does not hold.
// The capability is the one that would be used, and is nil if the requirement asks for none.
func (e *Evaluator) Meets(candidate *Node, need *Requirement) (*Capability, bool) {
	source := need.Relationship.Source
	if candidate == source || need.NodeType != nil && !candidate.Type.DerivesFrom(need.NodeType) {
		return nil, false
	}
	var offered *Capability
	if need.CapabilityName != "" || need.CapabilityType != nil {
		offered = candidate.Offer(need.CapabilityName, need.CapabilityType)
		if offered == nil || source != nil && !offered.Admits(source) {
			return nil, false
		}
	}
	if need.Filter == nil {
		return offered, true
	}
	supposed, link := *need, *need.Relationship
	supposed.Target, supposed.Capability, supposed.Relationship, link.Requirement = candidate, offered, &link, &supposed
	r := newRun(e)
	for _, c := range need.Filter.Conditions {
		subject, scope := Value{}, Scope{Relationship: &link}
		if c.Operator != Expression {
			if subject, scope = r.filtered(candidate, c), (Scope{Node: source}); !subject.Given() || !subject.Constant() {
				return nil, false
			}
		}
		if holds, _ := r.satisfies(subject, c.Constraint, frame{Scope: scope}); !holds {
			return nil, false
		}
	}
	return offered, true
}

// filtered returns the candidate's value that a condition is about, or Null.
func (r *run) filtered(candidate *Node, c Condition) Value {
	owner := &candidate.Entity
	if c.Capability != "" {
		capability := candidate.Capability(c.Capability)
		if capability == nil {
			capability = first(candidate.Capabilities, func(other *Capability) bool { return other.Type.Is(c.Capability) })
		}
		if capability == nil {
			return Value{}
		}
		owner = &capability.Entity
	}
	if p := owner.Properties.Get(c.Property); p != nil {
		return r.property(p, Scope{Node: candidate}, c.At)
	}
	return Value{}
}
