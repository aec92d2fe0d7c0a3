package ledger

import "iter"

// table is a map whose order depends only on what was done to it.
type table[K comparable, V any] struct {
	at   map[K]int
	rows []row[K, V]
}

type row[K comparable, V any] struct {
	key   K
	value V
}

func (t *table[K, V]) len() int { return len(t.rows) }

func (t *table[K, V]) get(key K) (value V) {
	if i, ok := t.at[key]; ok {
		return t.rows[i].value
	}
	return value
}

// put adds a key that is not there.
func (t *table[K, V]) put(key K, value V) {
	if t.at == nil {
		t.at = map[K]int{}
	}
	t.at[key], t.rows = len(t.rows), append(t.rows, row[K, V]{key, value})
}

func (t *table[K, V]) remove(key K) {
	i, ok := t.at[key]
	if !ok {
		return
	}
	last := len(t.rows) - 1
	if last == 0 {
		*t = table[K, V]{} // a map never shrinks
		return
	}
	t.rows[i] = t.rows[last]
	t.at[t.rows[i].key] = i
	t.rows[last], t.rows = row[K, V]{}, t.rows[:last]
	delete(t.at, key)
}

// all allows the value in hand to be removed.
func (t *table[K, V]) all() iter.Seq[V] {
	return func(yield func(V) bool) {
		for i := len(t.rows) - 1; i >= 0 && yield(t.rows[i].value); {
			i = min(i, len(t.rows)) - 1
		}
	}
}
