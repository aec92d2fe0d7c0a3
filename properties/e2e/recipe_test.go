//go:build e2e

package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A recipe is the marked code blocks under one heading of a Markdown page.
// The line before a block marks it:
//
//	<!-- run host=b dir=../app until="Listening" expect="hello" -->
//	<!-- file name=main.go dir=../app -->
//
// A run block is a shell on host a, b or c, in a copy of the checkout. It must
// exit 0 unless it has until, which makes it a terminal that is left open once
// it has printed that text. Each expect must show by the end of the recipe.
type recipe struct {
	heading string
	blocks  []block
}

type block struct {
	host, dir, name, until string
	expect                 []string
	text                   string
}

var (
	markPattern   = regexp.MustCompile(`^<!--\s*(run|file)\b(.*?)-->$`)
	optionPattern = regexp.MustCompile(`^(\w+)=("(?:[^"\\]|\\.)*"|[^\s"]+)\s*`)
)

func parseRecipes(page string) ([]recipe, error) {
	recipes := []recipe{{}}
	var marked *block
	fenced := false
	for number, line := range strings.Split(strings.ReplaceAll(page, "\r\n", "\n"), "\n") {
		current, trimmed := &recipes[len(recipes)-1], strings.TrimSpace(line)
		switch mark := markPattern.FindStringSubmatch(trimmed); {
		case strings.HasPrefix(trimmed, "```"):
			if fenced = !fenced; !fenced && marked != nil {
				current.blocks, marked = append(current.blocks, *marked), nil
			}
		case fenced && marked != nil:
			marked.text += line + "\n"
		case fenced || trimmed == "":
		case marked != nil:
			return nil, fmt.Errorf("line %d: a code block must follow the mark", number+1)
		case mark != nil:
			var err error
			if marked, err = parseMark(mark[1], strings.TrimSpace(mark[2])); err != nil {
				return nil, fmt.Errorf("line %d: %w", number+1, err)
			}
		case strings.HasPrefix(line, "#"):
			recipes = append(recipes, recipe{heading: strings.TrimLeft(line, "# ")})
		}
	}
	return slices.DeleteFunc(recipes, func(r recipe) bool { return len(r.blocks) == 0 }), nil
}

func parseMark(kind, options string) (*block, error) {
	b := &block{host: "a"}
	for options != "" {
		option := optionPattern.FindStringSubmatch(options)
		if option == nil {
			return nil, fmt.Errorf("want KEY=VALUE at %q", options)
		}
		options = options[len(option[0]):]
		value := option[2]
		if value[0] == '"' {
			var err error
			if value, err = strconv.Unquote(value); err != nil {
				return nil, fmt.Errorf("%s: %w", option[2], err)
			}
		}
		switch kind + " " + option[1] {
		case "run host":
			b.host = value
		case "run until":
			b.until = value
		case "run expect":
			b.expect = append(b.expect, value)
		case "run dir", "file dir":
			b.dir = value
		case "file name":
			b.name = value
		default:
			return nil, fmt.Errorf("%s takes no %s", kind, option[1])
		}
	}
	if !slices.Contains([]string{"a", "b", "c"}, b.host) || kind == "file" && b.name == "" {
		return nil, fmt.Errorf("a host is a, b or c, and a file needs a name")
	}
	return b, nil
}

func TestAMistakenMarkIsAnErrorAndNotASkippedBlock(t *testing.T) {
	const code = "\n```sh\n# not a heading\nrvd\n```\n"
	for mark, want := range map[string]string{
		`<!-- run host=b expect="DATA=\"a b\"" -->`: `[{Title [{b    [DATA="a b"] # not a heading` + "\nrvd\n}]}]",
		`<!-- run expcet="x" -->`:                   "line 2: run takes no expcet",
		`<!-- run host=d -->`:                       "line 2: a host is a, b or c, and a file needs a name",
		`<!-- run until -->`:                        `line 2: want KEY=VALUE at "until"`,
		"<!-- run -->\nSome words.":                 "line 3: a code block must follow the mark",
	} {
		recipes, err := parseRecipes("# Title\n" + mark + code)
		got := fmt.Sprint(recipes)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s gave %q, want %q", mark, got, want)
		}
	}
}
