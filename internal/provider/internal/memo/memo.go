// Package memo keeps concurrent calls of a provider from asking for, or making, the same thing twice.
package memo

import "sync"

// A Value keeps the first result that was fetched without an error. Its zero value has none.
type Value[T any] struct {
	mu    sync.Mutex
	known bool
	value T
}

// Get returns the result, and fetches it if there is none. Other callers wait meanwhile.
func (v *Value[T]) Get(fetch func() (T, error)) (T, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.known {
		return v.value, nil
	}
	value, err := fetch()
	v.value, v.known = value, err == nil
	return value, err
}

// Forget has the next Get fetch again.
func (v *Value[T]) Forget() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.known = false
}

// A Keyed holds one T, such as a Value or a mutex, for each key.
type Keyed[T any] struct {
	values sync.Map
}

// At returns the T of a key, which starts as the zero value.
func (k *Keyed[T]) At(key string) *T {
	value, _ := k.values.LoadOrStore(key, new(T))
	return value.(*T)
}
