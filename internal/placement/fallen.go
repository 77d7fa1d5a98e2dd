package placement

// Fallen returns the set of instances that cannot work while a machine is down: its own, and those
// that need them.
func (l *Layout) Fallen(machine string) map[string]bool {
	if l.dependents == nil {
		l.indexDependents()
	}
	o := &outage{Layout: l, down: map[string]bool{}, replicasDown: map[string]int{}, providersDown: map[wireEnd]int{}}
	for _, i := range l.tenants[machine] {
		o.fail(i)
	}
	return o.down
}
