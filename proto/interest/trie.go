package interest

import "github.com/rvbus/rvbus/proto/subject"

// nodeCost is a node and its share of the edge map, in bytes.
const nodeCost = 80

// trie leads from a literal subject to the wildcard patterns that match it.
type trie struct {
	root node
	// One map serves all nodes. Most have a single child, and a map of their
	// own would be several times their size.
	edges map[edge]*node
	bytes int
}

type edge struct {
	from    *node
	element string
}

type node struct {
	star     *node
	literals int // how many edges start here
	end      ref // the pattern that ends here
	tail     ref // the pattern that ends here with >
}

func (n *node) empty() bool { return *n == node{} }

// split takes the first element from a subject's bytes after its count.
func split(elements []byte) (first, rest []byte) {
	size := elements[0]
	return elements[1 : size-1], elements[size:]
}

func (t *trie) add(pattern subject.Subject, r ref) {
	n := &t.root
	for element := range pattern.Elements() {
		if string(element) == ">" {
			n.tail = r
			return
		}
		n = t.child(n, element)
	}
	n.end = r
}

// child returns the node that an element leads to, making it if need be.
func (t *trie) child(n *node, element []byte) *node {
	if string(element) == "*" {
		if n.star == nil {
			n.star = new(node)
			t.bytes += nodeCost
		}
		return n.star
	}
	child := t.edges[edge{n, string(element)}]
	if child == nil {
		if t.edges == nil {
			t.edges = map[edge]*node{}
		}
		child = new(node)
		t.edges[edge{n, string(element)}] = child
		n.literals++
		t.bytes += nodeCost + len(element)
	}
	return child
}

// remove takes out a pattern that is there, and the nodes that only it used.
func (t *trie) remove(n *node, elements []byte) {
	if len(elements) == 0 {
		n.end = 0
		return
	}
	element, rest := split(elements)
	if string(element) == ">" {
		n.tail = 0
		return
	}
	child := t.child(n, element)
	if t.remove(child, rest); !child.empty() {
		return
	}
	t.bytes -= nodeCost
	if child == n.star {
		n.star = nil
		return
	}
	delete(t.edges, edge{n, string(element)})
	n.literals--
	t.bytes -= len(element)
}

// match appends the patterns that match a literal subject.
func (t *trie) match(dst []ref, s subject.Subject) []ref {
	if !s.IsInbox() {
		return t.walk(dst, &t.root, s[1:])
	}
	// No wildcard stands for _INBOX.
	element, rest := split(s[1:])
	return t.walk(dst, t.edges[edge{&t.root, string(element)}], rest)
}

func (t *trie) walk(dst []ref, n *node, elements []byte) []ref {
	for n != nil {
		if len(elements) == 0 {
			if n.end != 0 {
				dst = append(dst, n.end)
			}
			break
		}
		if n.tail != 0 {
			dst = append(dst, n.tail)
		}
		var element []byte
		element, elements = split(elements)
		if n.literals > 0 {
			dst = t.walk(dst, t.edges[edge{n, string(element)}], elements)
		}
		n = n.star
	}
	return dst
}
