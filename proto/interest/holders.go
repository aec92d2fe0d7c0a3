package interest

import (
	"cmp"
	"slices"
	"unsafe"
)

// crowd lists the holders of a pattern that has two or more, sorted by owner.
type crowd struct {
	ref     ref
	holders []holder
}

func (c *crowd) search(o Owner) (int, bool) {
	return slices.BinarySearchFunc(c.holders, o, func(h holder, o Owner) int { return cmp.Compare(h.owner, o) })
}

// holders returns a pattern's holders. A lone one is returned in the caller's array.
func (x *Index) holders(rec record, lone *[1]holder) []holder {
	if i, ok := rec.crowd(); ok {
		return x.crowds[i].holders
	}
	lone[0] = rec.holder()
	return lone[:]
}

func (x *Index) holderOf(r ref, o Owner) (holder, bool) {
	rec := x.table.at(r)
	if i, ok := rec.crowd(); ok {
		if at, found := x.crowds[i].search(o); found {
			return x.crowds[i].holders[at], true
		}
		return holder{}, false
	}
	h := rec.holder()
	return h, h.owner == o
}

// putHolder adds a holder to a pattern, or replaces the one with the same owner.
func (x *Index) putHolder(r ref, h holder) {
	rec := x.table.at(r)
	i, ok := rec.crowd()
	if !ok {
		first := rec.holder()
		if first.owner == h.owner {
			rec.setHolder(h)
			return
		}
		i = len(x.crowds)
		x.crowds = append(x.crowds, crowd{ref: r})
		resize(x, &x.crowds[i].holders, append(make([]holder, 0, 2), first))
		rec.setCrowd(i)
	}
	c := &x.crowds[i]
	if at, found := c.search(h.owner); found {
		c.holders[at] = h
	} else {
		resize(x, &c.holders, slices.Insert(c.holders, at, h))
	}
}

// cutHolder removes a holder, and with the last one the pattern.
func (x *Index) cutHolder(r ref, o Owner) {
	rec := x.table.at(r)
	i, ok := rec.crowd()
	if !ok {
		if key := rec.key(); key.Wild() {
			x.trie.remove(&x.trie.root, key[1:])
		}
		x.table.remove(r)
		return
	}
	c := &x.crowds[i]
	at, _ := c.search(o)
	resize(x, &c.holders, trim(slices.Delete(c.holders, at, at+1)))
	if len(c.holders) > 1 {
		return
	}
	remaining := c.holders[0]
	resize(x, &c.holders, nil)
	last := len(x.crowds) - 1
	*c = x.crowds[last]
	x.table.at(c.ref).setCrowd(i)
	x.crowds = trim(slices.Delete(x.crowds, last, last+1))
	rec.setHolder(remaining)
}

// resize replaces one of the many small lists, keeping count of their memory.
func resize[T any](x *Index, list *[]T, with []T) {
	x.listBytes += bytesOf(with) - bytesOf(*list)
	*list = with
}

func bytesOf[T any](list []T) int {
	var element T
	return cap(list) * int(unsafe.Sizeof(element))
}

// trim gives back the room of a list that has shrunk to a quarter of it.
func trim[T any](list []T) []T {
	if len(list) == 0 || cap(list) > 16 && len(list) < cap(list)/4 {
		return append([]T(nil), list...)
	}
	return list
}
