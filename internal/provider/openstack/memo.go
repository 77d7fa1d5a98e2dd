package openstack

import "sync"

// A memo holds the first result that is not an error.
type memo[T any] struct {
	sync.Mutex
	value T
	known bool
}

func (m *memo[T]) get(compute func() (T, error)) (T, error) {
	m.Lock()
	defer m.Unlock()
	if m.known {
		return m.value, nil
	}
	value, err := compute()
	m.value, m.known = value, err == nil
	return value, err
}

func (m *memo[T]) forget() {
	m.Lock()
	defer m.Unlock()
	m.known = false
}

// keyed has a memo, and so a lock, for each key.
type keyed[T any] struct {
	lock  sync.Mutex
	memos map[string]*memo[T]
}

func (k *keyed[T]) of(key string) *memo[T] {
	k.lock.Lock()
	defer k.lock.Unlock()
	if k.memos == nil {
		k.memos = map[string]*memo[T]{}
	}
	if k.memos[key] == nil {
		k.memos[key] = &memo[T]{}
	}
	return k.memos[key]
}
