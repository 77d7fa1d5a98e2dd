package inventory

// Managed reports whether the named instance is recorded, and hosted by a cloud.
func (inv *Inventory) Managed(instance string) bool {
	i := inv.Instances[instance]
	return i != nil && inv.Machines[i.Machine] != nil && inv.Machines[i.Machine].Managed
}
