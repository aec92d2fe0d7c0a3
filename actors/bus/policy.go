package bus

import (
	"fmt"
	"slices"
	"strings"
)

// Pacing is whom a publisher waits for.
type Pacing uint8

// The policies.
const (
	// Fair waits for every receiver but laggards.
	Fair Pacing = iota
	// Slowest waits for laggards too.
	Slowest
	// None waits for nobody.
	None
)

var pacingNames = []string{"fair", "slowest", "none"}

func (p Pacing) String() string { return pacingNames[p] }

// MarshalText writes the policy's name.
func (p Pacing) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads a policy's name, in any case.
func (p *Pacing) UnmarshalText(text []byte) error {
	i := slices.Index(pacingNames, strings.ToLower(strings.TrimSpace(string(text))))
	if i < 0 {
		return fmt.Errorf("pacing %q is not one of %s", text, strings.Join(pacingNames, ", "))
	}
	*p = Pacing(i)
	return nil
}

// WaitsFor says whether the policy lets that receiver hold a sender back.
func (p Pacing) WaitsFor(receiver *Pace) bool {
	return p == Slowest || p == Fair && !receiver.Laggard()
}

// WildcardPolicy is which wildcards a client may publish to.
type WildcardPolicy uint8

// The policies.
const (
	AllowWildcards WildcardPolicy = iota
	NoLeadingWildcard
	NoWildcards
)
