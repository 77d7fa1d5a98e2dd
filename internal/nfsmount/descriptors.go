package nfsmount

import "sync"

// descriptors numbers what the kernel has open, from 1. The zero value is ready for use.
type descriptors[T any] struct {
	mu   sync.Mutex
	last uint64
	open map[uint64]T
}

func (d *descriptors[T]) add(value T) uint64 {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.open == nil {
		d.open = map[uint64]T{}
	}
	d.last++
	d.open[d.last] = value
	return d.last
}

func (d *descriptors[T]) get(number uint64) T {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.open[number]
}

func (d *descriptors[T]) remove(number uint64) T {
	d.mu.Lock()
	defer d.mu.Unlock()
	value := d.open[number]
	delete(d.open, number)
	return value
}
