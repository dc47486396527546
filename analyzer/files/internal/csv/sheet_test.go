package csv

import (
	"strings"
	"testing"
)

func TestASheetKeepsTextAsTextAndFiguresPlain(t *testing.T) {
	tests := []struct {
		cell Cell
		want string
	}{
		{Cell{Text: "=cmd()"}, "'=cmd()"},
		{Cell{Text: "\t@SUM(A1)"}, "'@SUM(A1)"},
		{Cell{Text: "-D a=b"}, "'-D a=b"},
		{Cell{Text: "a, \"b\"\n=c"}, `"a, ""b"" =c"`},
		{Cell{Text: "注文"}, "\uFEFF注文"},
		{Cell{Figure: new(-0.25)}, "-0.25"},
		{Cell{Figure: new(-1e-9)}, "0"},
		{Cell{Figure: new(1.2e9)}, "1200000000"},
		{Cell{Figure: new(0.00002)}, "0.00002"},
		{Cell{}, ""},
	}
	for _, test := range tests {
		var got strings.Builder
		if err := WriteSheet(&got, [][]Cell{{test.cell, {}}}); err != nil || got.String() != test.want+",\n" {
			t.Errorf("got %q, %v; want %q", got.String(), err, test.want)
		}
	}
}
