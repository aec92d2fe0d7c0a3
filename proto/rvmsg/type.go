package rvmsg

import "strconv"

// Type is a field's type, numbered as in Rendezvous's API. A field whose type
// is not listed here, such as a user type (128 to 255), is carried as bytes.
type Type uint8

// The field types.
const (
	Msg         Type = 1
	Subject     Type = 2
	DateTime    Type = 3
	Opaque      Type = 7
	String      Type = 8
	Bool        Type = 9
	I8          Type = 14
	U8          Type = 15
	I16         Type = 16
	U16         Type = 17
	I32         Type = 18
	U32         Type = 19
	I64         Type = 20
	U64         Type = 21
	F32         Type = 24
	F64         Type = 25
	IPPort      Type = 26
	IPAddr      Type = 27
	I8Array     Type = 34
	U8Array     Type = 35
	I16Array    Type = 36
	U16Array    Type = 37
	I32Array    Type = 38
	U32Array    Type = 39
	I64Array    Type = 40
	U64Array    Type = 41
	F32Array    Type = 44
	F64Array    Type = 45
	XML         Type = 47
	StringArray Type = 48
	MsgArray    Type = 49
)

// On the wire a family of scalars shares one code, and the size tells them apart.
const (
	wireIP    = 10
	wireInt   = 11
	wireUint  = 12
	wireFloat = 13
)

var scalarBySize = [4][9]Type{
	{2: IPPort, 4: IPAddr},
	{1: I8, 2: I16, 4: I32, 8: I64},
	{1: U8, 2: U16, 4: U32, 8: U64},
	{4: F32, 8: F64},
}

// traits describes a type. Zero means "does not apply" throughout.
var traits = [256]struct {
	name    string
	family  uint8 // the wire code, where it is not the type's own number
	size    uint8 // of a value, where that is fixed
	element Type  // of an array
}{
	Msg:         {name: "msg"},
	Subject:     {name: "subject"},
	DateTime:    {name: "datetime", size: 8},
	Opaque:      {name: "opaque"},
	String:      {name: "string"},
	Bool:        {name: "bool", size: 1},
	I8:          {name: "i8", family: wireInt, size: 1},
	U8:          {name: "u8", family: wireUint, size: 1},
	I16:         {name: "i16", family: wireInt, size: 2},
	U16:         {name: "u16", family: wireUint, size: 2},
	I32:         {name: "i32", family: wireInt, size: 4},
	U32:         {name: "u32", family: wireUint, size: 4},
	I64:         {name: "i64", family: wireInt, size: 8},
	U64:         {name: "u64", family: wireUint, size: 8},
	F32:         {name: "f32", family: wireFloat, size: 4},
	F64:         {name: "f64", family: wireFloat, size: 8},
	IPPort:      {name: "ipport16", family: wireIP, size: 2},
	IPAddr:      {name: "ipaddr32", family: wireIP, size: 4},
	I8Array:     {name: "i8array", element: I8},
	U8Array:     {name: "u8array", element: U8},
	I16Array:    {name: "i16array", element: I16},
	U16Array:    {name: "u16array", element: U16},
	I32Array:    {name: "i32array", element: I32},
	U32Array:    {name: "u32array", element: U32},
	I64Array:    {name: "i64array", element: I64},
	U64Array:    {name: "u64array", element: U64},
	F32Array:    {name: "f32array", element: F32},
	F64Array:    {name: "f64array", element: F64},
	XML:         {name: "xml"},
	StringArray: {name: "stringarray", element: String},
	MsgArray:    {name: "msgarray", element: Msg},
}

// String returns the name that the JSON form uses: "i32", "stringarray", or
// for a type that has none, "type" and its number.
func (t Type) String() string {
	if name := traits[t].name; name != "" {
		return name
	}
	return "type" + strconv.Itoa(int(t))
}

func (t Type) size() int     { return int(traits[t].size) }
func (t Type) element() Type { return traits[t].element }
