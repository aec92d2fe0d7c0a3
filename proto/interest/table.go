package interest

import (
	"bytes"
	"math/bits"
)

// table finds records by key: open addressing with linear probing, at most three quarters full.
type table struct {
	arena
	seed  uint64
	slots []slot
	used  int
}

// slot keeps the hash, so that probing and growing seldom touch the arena.
type slot struct {
	hash uint32
	ref  ref
}

// hash is a seeded multiply-and-fold. The standard library's takes no seed that
// a simulation could repeat, and without one a client could choose colliding subjects.
func (t *table) hash(key []byte) uint32 {
	const odd = 0x9E3779B97F4A7C15
	secret := t.seed*odd + odd
	h := bits.RotateLeft64(secret, 32) ^ uint64(len(key))*odd
	var last uint64
	if len(key) >= 8 {
		last = le.Uint64(key[len(key)-8:])
	} else {
		for _, b := range key {
			last = last<<8 | uint64(b)
		}
	}
	for ; len(key) > 16; key = key[16:] {
		h = fold(le.Uint64(key)^secret, le.Uint64(key[8:])^h)
	}
	if len(key) > 8 {
		h ^= le.Uint64(key)
	}
	return uint32(fold(fold(last^secret, h), odd))
}

func fold(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}

func (t *table) find(key []byte, hash uint32) ref {
	if len(t.slots) == 0 {
		return 0
	}
	mask := uint32(len(t.slots) - 1)
	for i := hash & mask; ; i = (i + 1) & mask {
		s := t.slots[i]
		if s.ref == 0 || s.hash == hash && bytes.Equal(t.at(s.ref).key(), key) {
			return s.ref
		}
	}
}

// insert adds a key that is not there.
func (t *table) insert(key []byte, hash uint32, h holder) ref {
	if t.used++; t.used*4 > len(t.slots)*3 {
		old := t.slots
		t.slots = make([]slot, max(8, 2*len(old)))
		for _, s := range old {
			if s.ref != 0 {
				t.place(s)
			}
		}
	}
	r := t.add(key, h)
	t.place(slot{hash, r})
	return r
}

func (t *table) place(s slot) {
	mask := uint32(len(t.slots) - 1)
	i := s.hash & mask
	for t.slots[i].ref != 0 {
		i = (i + 1) & mask
	}
	t.slots[i] = s
}

// remove closes the gap by moving later slots back. Tombstones would lengthen
// every probe in a table whose subscriptions come and go all day.
func (t *table) remove(r ref) {
	rec := t.at(r)
	mask := uint32(len(t.slots) - 1)
	gap := t.hash(rec.key()) & mask
	for t.slots[gap].ref != r {
		gap = (gap + 1) & mask
	}
	for i := (gap + 1) & mask; t.slots[i].ref != 0; i = (i + 1) & mask {
		if fromHome := (i - t.slots[i].hash) & mask; fromHome >= (i-gap)&mask {
			t.slots[gap], gap = t.slots[i], i
		}
	}
	t.slots[gap] = slot{}
	t.used--
	t.kill(rec)
}
