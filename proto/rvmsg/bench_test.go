package rvmsg

import "testing"

type quote struct {
	Symbol string  `rv:"sym"`
	Bid    float64 `rv:"bid"`
	Ask    float64 `rv:"ask"`
	Size   int32   `rv:"size"`
}

type operation struct {
	name      string
	allocates bool
	run       func() error
}

func operations(t testing.TB) []operation {
	q := &quote{"IBM", 187.25, 187.5, 200}
	v, err := Marshal(q, nil)
	must(t, err)
	buf := make([]byte, 0, 1024)
	reused := new(Message)
	return []operation{
		{"Build", false, func() error {
			b := NewBuilder(buf)
			b.Open("quote")
			b.String("sym", q.Symbol)
			b.F64("bid", q.Bid)
			b.F64("ask", q.Ask)
			b.Field(Field{Name: []byte("size"), ID: 1, Type: U8, Data: v[:1]})
			b.Bytes()
			return b.Err()
		}},
		{"Parse", false, func() error { _, err := Parse(v); return err }},
		{"ViewGet", false, func() error { f, _ := v.Get("size"); _, err := f.Int64(); return err }},
		{"MessageGet", false, func() error { m := v.Message(); _, err := m.Float64("ask"); return err }},
		{"MessageRefill", false, func() error {
			reused.Reset()
			if err := reused.Add("bid", &q.Bid); err != nil {
				return err
			}
			return reused.Update("bid", &q.Ask)
		}},
		{"Marshal", false, func() error { _, err := Append(buf, q, nil); return err }},
		{"Unmarshal", true, func() error { return Unmarshal(v, q, nil) }},
		{"Text", true, func() error { AppendText(buf, v, nil, TextOptions{}); return nil }},
		{"JSON", true, func() error { _, err := AppendJSON(buf, v, nil); return err }},
	}
}

func TestDataPathDoesNotAllocate(t *testing.T) {
	for _, op := range operations(t) {
		if n := testing.AllocsPerRun(100, func() { must(t, op.run()) }); n > 0 && !op.allocates {
			t.Errorf("%s allocates %v times", op.name, n)
		}
	}
}

func BenchmarkQuote(b *testing.B) {
	for _, op := range operations(b) {
		b.Run(op.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := op.run(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
