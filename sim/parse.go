package sim

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Parse reads a scenario file. An error starts with name and the line at fault.
func Parse(name string, data []byte) (*Scenario, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	// The parser miscounts the lines after a comment that ends in CR LF.
	file, err := parser.ParseBytes([]byte(strings.ReplaceAll(string(data), "\r\n", "\n")), 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok {
		return nil, fmt.Errorf("%s:%d: %s", name, syntax.GetToken().Position.Line, syntax.GetMessage())
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	docs := slices.DeleteFunc(file.Docs, func(doc *ast.DocumentNode) bool { return doc.Body == nil })
	if len(docs) != 1 {
		return nil, fmt.Errorf("%s: holds %d YAML documents, and a scenario is one", name, len(docs))
	}
	r := reader{name: name, lines: map[any]int{}}
	s := new(Scenario)
	if err := r.read(docs[0].Body, field{key: "the scenario", value: reflect.ValueOf(s).Elem()}); err != nil {
		return nil, err
	}
	if part, err := s.crossCheck(); err != nil {
		return nil, fmt.Errorf("%s:%d: %w", name, r.lines[part], err)
	}
	return s, nil
}

// reader fills in a scenario from the syntax tree, which, unlike the library's
// own decoding, lets every complaint name its line and suggest a cure.
type reader struct {
	name string
	// lines has the line of each part that was read, by its address.
	lines map[any]int
}

func (r *reader) errorf(at ast.Node, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", r.name, at.GetToken().Position.Line, fmt.Errorf(format, args...))
}

func (r *reader) read(node ast.Node, f field) error {
	r.lines[f.value.Addr().Interface()] = node.GetToken().Position.Line
	switch node.(type) {
	case *ast.AnchorNode, *ast.AliasNode, *ast.TagNode:
		return r.errorf(node, "%s: put a value that starts with *, & or ! in quotes; YAML's anchors and tags are not read", f.key)
	}
	switch f.value.Kind() {
	case reflect.Struct:
		return r.readKeys(node, f)
	case reflect.Slice:
		return r.readList(node, f)
	case reflect.Interface:
		return r.readKind(node, f)
	}
	if _, ok := node.(ast.ScalarNode); !ok || node.Type() == ast.NullType {
		return r.errorf(node, "%s needs a single value", f.key)
	}
	text := node.GetToken().Value
	if block, ok := node.(*ast.LiteralNode); ok {
		text = strings.TrimSpace(block.Value.Value)
	}
	if err := setField(f, text); err != nil {
		return r.errorf(node, "%s: %w", f.key, err)
	}
	return nil
}

func (r *reader) readKeys(node ast.Node, parent field) error {
	fields := fieldsOf(parent.value)
	var keys, seen []string
	for _, f := range fields {
		keys = append(keys, f.key)
	}
	var pairs []*ast.MappingValueNode
	if mapping, ok := node.(*ast.MappingNode); ok {
		pairs = mapping.Values
	} else if node.Type() != ast.NullType {
		return r.errorf(node, "%s needs keys with values, from among %s", parent.key, strings.Join(keys, ", "))
	}
	for _, pair := range pairs {
		key := plainKey(pair)
		i := slices.Index(keys, key)
		if i < 0 {
			return r.errorf(pair.Key, "%w", unknown("key", pair.Key.GetToken().Value, keys))
		}
		if slices.Contains(seen, key) {
			return r.errorf(pair.Key, "%s is given twice", key)
		}
		seen = append(seen, key)
		if err := r.read(pair.Value, fields[i]); err != nil {
			return err
		}
	}
	for _, f := range fields {
		if f.tagged("required") && f.value.IsZero() {
			return r.errorf(node, "%s needs %q", parent.key, f.key)
		}
	}
	if part, ok := parent.value.Addr().Interface().(checked); ok {
		if err := part.check(); err != nil {
			return r.errorf(node, "%s: %w", parent.key, err)
		}
	}
	return nil
}

func plainKey(pair *ast.MappingValueNode) string {
	return strings.ReplaceAll(strings.ToLower(pair.Key.GetToken().Value), "_", "-")
}

// readList also takes a lone item for a list of one.
func (r *reader) readList(node ast.Node, f field) error {
	items := []ast.Node{node}
	if sequence, ok := node.(*ast.SequenceNode); ok {
		items = sequence.Values
	}
	if node.Type() == ast.NullType || len(items) == 0 {
		return nil
	}
	f.value.Set(reflect.MakeSlice(f.value.Type(), len(items), len(items)))
	for i, item := range items {
		if err := r.read(item, field{f.key, f.value.Index(i), f.tags}); err != nil {
			return err
		}
	}
	return nil
}

// readKind reads an activity or a fault: one key, which names its kind.
func (r *reader) readKind(node ast.Node, f field) error {
	kinds := kindsOf(f.value.Type())
	var keys []string
	for _, k := range kinds {
		keys = append(keys, k.key)
	}
	mapping, ok := node.(*ast.MappingNode)
	if !ok || len(mapping.Values) != 1 {
		return r.errorf(node, "each entry of %s is `- KIND: {KEY: VALUE, ...}`, where KIND is one of %s", f.key, strings.Join(keys, ", "))
	}
	pair := mapping.Values[0]
	i := slices.Index(keys, plainKey(pair))
	if i < 0 {
		return r.errorf(pair.Key, "%w", unknown("kind", pair.Key.GetToken().Value, keys))
	}
	entry := reflect.New(kinds[i].typ)
	f.value.Set(entry)
	return r.read(pair.Value, field{key: keys[i], value: entry.Elem()})
}

// setField sets a single value, and holds it to the field's tags.
func setField(f field, text string) error {
	if words, ok := f.option("of"); ok {
		text = strings.ToLower(text)
		if allowed := strings.Split(words, "|"); !slices.Contains(allowed, text) {
			return unknown("value", text, allowed)
		}
	}
	if f.tagged("seconds") && strings.Trim(text, "0123456789.") == "" {
		text += "s"
	}
	if err := setValue(f.value, text); err != nil {
		return err
	}
	if most, ok := f.option("max"); ok {
		limit := reflect.New(f.value.Type()).Elem()
		if err := setValue(limit, most); err != nil {
			return err
		}
		if f.value.Int() > limit.Int() {
			return fmt.Errorf("%s is over the limit of %s", text, most)
		}
	}
	return nil
}

func setValue(v reflect.Value, text string) (err error) {
	switch p := v.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		return p.UnmarshalText([]byte(text))
	case *string:
		*p = text
	case *time.Duration:
		if *p, err = time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", ""))); err != nil || *p < 0 {
			return fmt.Errorf("%q is not a time, such as 200us, 50ms or 1m30s", text)
		}
	case *bool:
		i := slices.Index([]string{"false", "true", "no", "yes"}, strings.ToLower(text))
		if i < 0 {
			return fmt.Errorf("%q is neither true nor false", text)
		}
		*p = i%2 == 1
	case *int:
		if *p, err = strconv.Atoi(text); err != nil || *p < 0 {
			return fmt.Errorf("%q is not a whole number, 0 or more, in plain digits", text)
		}
	case *uint64:
		if *p, err = strconv.ParseUint(text, 10, 64); err != nil {
			return fmt.Errorf("%q is not a whole number, 0 or more, in plain digits", text)
		}
	default:
		panic("sim: a scenario cannot hold a " + v.Type().String())
	}
	return nil
}
