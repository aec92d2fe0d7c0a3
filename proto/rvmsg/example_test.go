package rvmsg_test

import (
	"fmt"
	"log"

	"golang.org/x/text/encoding/korean"

	"github.com/rvbus/rvbus/proto/rvmsg"
)

func ExampleMessage() {
	var m rvmsg.Message
	if err := m.Add("size", int32(200)); err != nil {
		log.Fatal(err)
	}
	size, err := m.Float64("size")
	fmt.Println(&m, size, err)
	_, err = m.Float64("bid")
	fmt.Println(err)
	// Output:
	// {size=200} 200 <nil>
	// field "bid": field not found
}

func ExampleMessage_SetEncoding() {
	var m rvmsg.Message
	m.SetEncoding(korean.EUCKR)
	if err := m.Add("DATA", "한글"); err != nil {
		log.Fatal(err)
	}
	wire, _ := m.Bytes("DATA")
	fmt.Printf("%s is sent as % x\n", &m, wire)
	// Output: {DATA="한글"} is sent as c7 d1 b1 db
}

func ExampleMarshal() {
	type Quote struct {
		Symbol string  `rv:"sym"`
		Bid    float64 `rv:"bid,id=22"`
		Sizes  []int32 `rv:"sizes,omitempty"`
	}
	view, err := rvmsg.Marshal(Quote{Symbol: "IBM", Bid: 187.25}, nil)
	if err != nil {
		log.Fatal(err)
	}
	var quote Quote
	err = rvmsg.Unmarshal(view, &quote, nil)
	fmt.Println(quote, err)
	// Output: {IBM 187.25 []} <nil>
}

func ExampleBuilder() {
	b := rvmsg.NewBuilder(nil)
	b.String("sym", "IBM")
	b.Open("best")
	b.F64("bid", 187.25)
	b.Close()
	for f := range rvmsg.View(b.Bytes()).Fields() {
		fmt.Printf("%s %s\n", f.Name, f.Type)
	}
	// Output:
	// sym string
	// best msg
}

func ExampleParseJSON() {
	view, err := rvmsg.ParseJSON([]byte(`[{"name": "N", "type": "u8", "value": 3}]`), nil)
	fmt.Printf("%s %v\n", rvmsg.AppendText(nil, view, nil, rvmsg.TextOptions{}), err)
	_, err = rvmsg.ParseJSON([]byte(`[{"name": "N", "type": "u8", "value": 300}]`), nil)
	fmt.Println(err)
	// Output:
	// {N=3} <nil>
	// field "N": malformed message: expected a number that fits u8, found 300
}
