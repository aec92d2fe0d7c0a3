package sim

import (
	"fmt"
	"strings"
)

// unknown complains of a word that is not among the choices, and suggests the
// nearest if it looks like a slip of the hand.
func unknown(what, word string, choices []string) error {
	best, nearest := "", min(len(word)/3+2, 4)
	for _, choice := range choices {
		if d := distance(strings.ToLower(word), strings.ToLower(choice)); d < nearest {
			best, nearest = choice, d
		}
	}
	const listed = 20
	switch {
	case best != "":
		return fmt.Errorf("unknown %s %q; did you mean %q?", what, word, best)
	case len(choices) == 0:
		return fmt.Errorf("unknown %s %q; there are none", what, word)
	case len(choices) > listed:
		choices = append(choices[:listed:listed], "...")
	}
	return fmt.Errorf("unknown %s %q; choose from %s", what, word, strings.Join(choices, ", "))
}

// distance counts the letters to add, remove or change to make a into b.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
