package sim

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Percent is a share, written "5%". The sign is required, because a bare 1
// could mean one in a hundred or all.
type Percent float64

func (p Percent) String() string { return strconv.FormatFloat(float64(p), 'f', -1, 64) + "%" }

func (p Percent) chance() float64 { return float64(p) / 100 }

// UnmarshalText reads a percentage.
func (p *Percent) UnmarshalText(text []byte) error {
	n, ok := scaled(string(text), []unit{{"%", 1}})
	if !ok || n > 100 {
		return fmt.Errorf("%q is not a share from 0%% to 100%%, such as 5%%", text)
	}
	*p = Percent(n)
	return nil
}

// Bytes is a size, written "200", "64KiB" or "20MB".
type Bytes int

var byteUnits = []unit{
	{"GiB", 1 << 30}, {"MiB", 1 << 20}, {"KiB", 1 << 10}, {"GB", 1e9}, {"MB", 1e6}, {"KB", 1e3}, {"", 1}, {"B", 1},
}

func (b Bytes) String() string { return exact(int64(b), byteUnits) }

// UnmarshalText reads a size.
func (b *Bytes) UnmarshalText(text []byte) error {
	n, ok := scaled(string(text), byteUnits)
	if !ok {
		return fmt.Errorf("%q is not a size, such as 200, 64KiB or 20MB", text)
	}
	*b = Bytes(math.Round(n))
	return nil
}

// Speed is a link's rate in bits a second, written "100Mbit".
type Speed int64

var speedUnits = []unit{
	{"Gbit", 1e9}, {"Mbit", 1e6}, {"Kbit", 1e3}, {"bit", 1}, {"Gbps", 1e9}, {"Mbps", 1e6}, {"Kbps", 1e3},
}

func (s Speed) String() string { return exact(int64(s), speedUnits) }

// UnmarshalText reads a rate.
func (s *Speed) UnmarshalText(text []byte) error {
	n, ok := scaled(strings.TrimSuffix(string(text), "/s"), speedUnits)
	if !ok || n < 1e3 {
		return fmt.Errorf("%q is not a rate of 1Kbit or more, such as 100Mbit or 10Gbit", text)
	}
	*s = Speed(math.Round(n))
	return nil
}

type unit struct {
	name string
	size int64
}

// scaled reads a number and a unit, in any letter case. Zero needs no unit.
func scaled(text string, units []unit) (float64, bool) {
	name := strings.TrimLeft(text, "0123456789.")
	n, err := strconv.ParseFloat(text[:len(text)-len(name)], 64)
	if err != nil {
		return 0, false
	}
	for _, u := range units {
		if strings.EqualFold(strings.TrimSpace(name), u.name) {
			n *= float64(u.size)
			return n, n < 1<<50
		}
	}
	return 0, n == 0 && name == ""
}

// exact writes n in the first unit that divides it.
func exact(n int64, units []unit) string {
	for _, u := range units {
		if n != 0 && n%u.size == 0 {
			return strconv.FormatInt(n/u.size, 10) + u.name
		}
	}
	return "0"
}
