package rv_test

import (
	"strings"
	"testing"

	"github.com/rvbus/rvbus/client/rv"
)

// The Shift_JIS and Big5 samples have a backslash as a second byte.
var siteTexts = []struct{ names, text, bytes string }{
	{"MS949 ms949 cp949 windows-949 EUC-KR euc_kr", "똠각", "\x8c\x63\xb0\xa2"},
	{"Big5 BIG5 MS950", "許功", "\xb3\x5c\xa5\x5c"},
	{"GBK gb2312 MS936 GB18030", "晶圆", "\xbe\xa7\xd4\xb2"},
	{"Shift_JIS shift-jis SJIS MS932 windows-31j", "表示", "\x95\x5c\x8e\xa6"},
	{"Latin-1 latin1 ISO-8859-1 ISO8859_1", "é\u0080", "\xe9\x80"},
	{"windows-1252 Cp1252", "é€", "\xe9\x80"},
}

func TestLookupEncoding(t *testing.T) {
	for _, site := range siteTexts {
		for name := range strings.FieldsSeq(site.names) {
			enc, err := rv.LookupEncoding(" " + name + "\r")
			check(t, err)
			if got, _ := enc.NewEncoder().String(site.text); got != site.bytes {
				t.Errorf("%s writes %q, want %q", name, got, site.bytes)
			}
		}
	}
	for _, name := range []string{"", "UTF-8", "utf8"} {
		if enc, err := rv.LookupEncoding(name); enc != nil || err != nil {
			t.Errorf("%q gave %v, %v", name, enc, err)
		}
	}
	for _, name := range []string{"klingon", "UTF-16", "utf-16le", "IBM037", "ISO-2022-JP", "HZ-GB-2312", "iso-2022-kr"} {
		if _, err := rv.LookupEncoding(name); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%q gave %v", name, err)
		}
	}
}
