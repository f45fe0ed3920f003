package recurrence

import "sync"

// A cache holds at most limit entries. When full it drops an arbitrary one, so
// that a hit has no order to maintain and needs only the read lock.
type cache[K comparable, V any] struct {
	limit   int
	mu      sync.RWMutex
	entries map[K]V
}

func newCache[K comparable, V any](limit int) *cache[K, V] {
	return &cache[K, V]{limit: limit, entries: map[K]V{}}
}

// load returns the value for key, building it if need be. Errors are not kept.
func (c *cache[K, V]) load(key K, build func(K) (V, error)) (V, error) {
	c.mu.RLock()
	value, ok := c.entries[key]
	c.mu.RUnlock()
	if ok {
		return value, nil
	}
	value, err := build(key)
	if err != nil {
		return value, err
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	if earlier, ok := c.entries[key]; ok {
		return earlier, nil
	}
	if len(c.entries) >= c.limit {
		for victim := range c.entries {
			delete(c.entries, victim)
			break
		}
	}
	c.entries[key] = value
	return value, nil
}
