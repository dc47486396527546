package tezlog

import (
	"math"
	"strconv"
	"strings"

	"github.com/go-faster/jx"

	"github.com/hjob-project/hjob/analyzer"
)

// Reading JSON values, which Tez writes as numbers in one history and as text in another.

func countOf(text []byte) count {
	value := number(text)
	return count{value: int(min(value, math.MaxInt32)), known: value >= 0}
}

// number reads a figure that may have a fraction. It returns -1, as Tez does, for one that is unknown.
func number(text []byte) int64 {
	if whole, err := strconv.ParseInt(string(text), 10, 64); err == nil {
		return max(whole, -1)
	}
	value, err := strconv.ParseFloat(string(text), 64)
	if err == nil && value >= 0 && value < math.MaxInt64 {
		return int64(value)
	}
	return -1
}

func millis(text []byte) analyzer.Millis {
	return analyzer.MillisOf(analyzer.Millis(number(text)).Time())
}

func shortText(text []byte) string {
	return strings.ToValidUTF8(string(text[:min(len(text), maxNameBytes)]), "")
}

// scalar returns the text of a string or a number, which lasts until the next read. It skips any other value.
func scalar(d *jx.Decoder) ([]byte, error) {
	switch d.Next() {
	case jx.String:
		return d.StrBytes()
	case jx.Number:
		return d.Num()
	default:
		return nil, d.Skip()
	}
}

// fields calls visit for each field of an object. It skips any other value, such as null.
func fields(d *jx.Decoder, visit func(key string) error) error {
	if d.Next() != jx.Object {
		return d.Skip()
	}
	return d.Obj(func(_ *jx.Decoder, key string) error { return visit(key) })
}

// items calls visit for each item of an array, or once for a value that stands alone.
func items(d *jx.Decoder, visit func() error) error {
	if d.Next() != jx.Array {
		return visit()
	}
	return d.Arr(func(*jx.Decoder) error { return visit() })
}

func readName(d *jx.Decoder, name *string) error {
	text, err := scalar(d)
	*name = shortText(text)
	return err
}
