package template

// A Policy is the design's scheduling policy, which was verified on the Workers. It is empty if the
// design has none.
type Policy struct {
	// Script is as it was written. Explicit is the same as plain YAML, with every default spelt out.
	Script, Explicit string
	Workers          []Worker
}

// A Worker is a machine that takes functions.
type Worker struct {
	Name, Address string
	Capacity      int
	Labels        []string
}
