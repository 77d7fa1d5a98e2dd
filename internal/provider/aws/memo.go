package aws

import "sync"

// A memo keeps the first value that was fetched without an error.
type memo[T any] struct {
	mu    sync.Mutex
	known bool
	value T
}

func (m *memo[T]) get(fetch func() (T, error)) (T, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.known {
		return m.value, nil
	}
	value, err := fetch()
	m.value, m.known = value, err == nil
	return value, err
}

// A keyed holds one T for each key, which starts as the zero value.
type keyed[T any] struct {
	values sync.Map
}

func (k *keyed[T]) at(key string) *T {
	value, _ := k.values.LoadOrStore(key, new(T))
	return value.(*T)
}
