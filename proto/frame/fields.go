package frame

import "github.com/rvbus/rvbus/proto/rvmsg"

// The protocol's own messages gain fields over time, so a field that is missing
// or of another type reads as its zero value.

// Message returns the frame's data if that is a message, and otherwise nil.
func (f Frame) Message() rvmsg.View {
	if f.Data.Type != rvmsg.Msg {
		return nil
	}
	return f.Data.Data
}

// bareField names the value of an old-style message, which has no fields, as
// RV's libraries do.
const bareField = "_data_"

// Body returns the frame's data as a message, even if it is bare or absent.
func (f Frame) Body() rvmsg.View {
	if f.Data.Type == rvmsg.Msg {
		return f.Data.Data
	}
	b := rvmsg.NewBuilder(nil)
	if data := f.Data; data.Type != 0 {
		data.Name, data.ID = []byte(bareField), 0
		b.Field(data)
	}
	return b.Bytes()
}

// Text returns a string field.
func Text(v rvmsg.View, name string) string {
	field, _ := v.Get(name)
	return string(field.Text())
}

// Number returns a numeric field.
func Number(v rvmsg.View, name string) uint64 {
	field, _ := v.Get(name)
	n, _ := field.Uint64()
	return n
}

// Flag returns a boolean field.
func Flag(v rvmsg.View, name string) bool {
	field, _ := v.Get(name)
	set, _ := field.Bool()
	return set
}
