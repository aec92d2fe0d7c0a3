package netsim

import (
	"math/bits"
	"time"

	"github.com/cespare/xxhash/v2"
)

// random is SplitMix64. Each part of a world draws from a stream of its own,
// derived from its name, so that shrinking a scenario by one host disturbs the
// others' luck as little as possible.
type random uint64

func (r random) derive(name string) random {
	r ^= random(xxhash.Sum64String(name))
	return random(r.Uint64())
}

// Uint64 implements port.Rand.
func (r *random) Uint64() uint64 {
	*r += 0x9E3779B97F4A7C15
	z := uint64(*r)
	z = (z ^ z>>30) * 0xBF58476D1CE4E5B9
	z = (z ^ z>>27) * 0x94D049BB133111EB
	return z ^ z>>31
}

// below returns a number from 0 to n-1.
func (r *random) below(n int) int {
	high, _ := bits.Mul64(r.Uint64(), uint64(n))
	return int(high)
}

// upTo returns a duration from 0 to d.
func (r *random) upTo(d time.Duration) time.Duration {
	return time.Duration(r.below(int(d) + 1))
}

// chance draws nothing for a fault that is off.
func (r *random) chance(p float64) bool {
	return p > 0 && float64(r.Uint64()>>11) < p*(1<<53)
}

// pick keeps each member of the set with chance p.
func (r *random) pick(from set, p float64) set {
	var picked set
	if p > 0 {
		for ; from != 0; from &= from - 1 {
			if r.chance(p) {
				picked |= from & -from
			}
		}
	}
	return picked
}
