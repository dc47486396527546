package slackapp

import (
	"maps"
	"sync"
	"time"
)

// memo remembers answers for a while, and failures for a moment, so that a list of
// jobs does not ask Slack the same question for each. Old entries are dropped as new ones come.
type memo[V any] struct {
	life time.Duration

	mu      sync.Mutex
	entries map[string]memoEntry[V]
	swept   time.Time
}

type memoEntry[V any] struct {
	value V
	err   error
	until time.Time
}

func (m *memo[V]) get(key string, ask func() (V, error)) (V, error) {
	m.mu.Lock()
	entry, known := m.entries[key]
	m.mu.Unlock()
	if known && time.Now().Before(entry.until) {
		return entry.value, entry.err
	}
	entry.value, entry.err = ask()
	if entry.until = time.Now().Add(m.life); entry.err != nil {
		entry.until = time.Now().Add(time.Second)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.set(key, entry)
	return entry.value, entry.err
}

func (m *memo[V]) set(key string, entry memoEntry[V]) {
	if now := time.Now(); m.entries == nil {
		m.entries, m.swept = map[string]memoEntry[V]{}, now
	} else if now.Sub(m.swept) > m.life {
		maps.DeleteFunc(m.entries, func(_ string, e memoEntry[V]) bool { return now.After(e.until) })
		m.swept = now
	}
	m.entries[key] = entry
}

func (m *memo[V]) forget(key string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.entries, key)
}

// first reports whether a key is new, and remembers it.
func (m *memo[V]) first(key string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if entry, known := m.entries[key]; known && time.Now().Before(entry.until) {
		return false
	}
	m.set(key, memoEntry[V]{until: time.Now().Add(m.life)})
	return true
}
