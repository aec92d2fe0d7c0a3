package sim

import (
	"reflect"
	"slices"
	"strings"
)

// Activity is one entry of a client's `do` list: a pointer to a struct whose
// fields are its keys. To add one, call [registerActivity] from a new file.
type Activity interface {
	// begin is called once, at the start of the run, for each client that does
	// this. What it keeps in variables outlives the client's restarts.
	begin(c *client)
}

// Fault is one entry of a scenario's `faults` list: a pointer to a struct whose
// fields are its keys. To add one, call [registerFault] from a new file.
type Fault interface {
	// inject is called once, at the start of the run.
	inject(w *world)
	// timing is supplied by embedding [When].
	timing() When
}

// checked is a part of a scenario with rules that its tags cannot state.
type checked interface {
	check() error
}

// kind is a registered activity or fault.
type kind struct {
	key string
	typ reflect.Type
	// draw adds some of this kind, or none, to a scenario that is being made
	// from a seed. It is nil for a kind that only files may ask for.
	draw func(g *generator)
}

// The registered kinds, sorted by key, and fixed once the package has started.
var activityKinds, faultKinds []kind

func registerActivity(key string, example Activity, draw func(*generator)) {
	activityKinds = withKind(activityKinds, kind{key, reflect.TypeOf(example).Elem(), draw})
}

func registerFault(key string, example Fault, draw func(*generator)) {
	faultKinds = withKind(faultKinds, kind{key, reflect.TypeOf(example).Elem(), draw})
}

func withKind(kinds []kind, k kind) []kind {
	at, taken := slices.BinarySearchFunc(kinds, k, func(a, b kind) int { return strings.Compare(a.key, b.key) })
	if taken {
		panic("sim: two kinds are called " + k.key)
	}
	return slices.Insert(kinds, at, k)
}

// kindsOf returns the kinds that a field of the given interface type may hold.
func kindsOf(list reflect.Type) []kind {
	if list == reflect.TypeFor[Fault]() {
		return faultKinds
	}
	return activityKinds
}

// keyOfKind returns the key under which an activity or fault is written.
func keyOfKind(entry any) string {
	for _, k := range slices.Concat(activityKinds, faultKinds) {
		if k.typ == reflect.TypeOf(entry).Elem() {
			return k.key
		}
	}
	panic("sim: " + reflect.TypeOf(entry).String() + " is not registered")
}
