package csv

import (
	stdcsv "encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Cell is a text, a figure, or neither.
type Cell struct {
	Text   string
	Figure *float64
}

func (c Cell) String() string {
	const decimals = 6 // few enough that a spreadsheet, which keeps 15 digits, shows the same figure
	if c.Figure == nil {
		return escape(c.Text)
	}
	figure := strconv.FormatFloat(*c.Figure, 'f', decimals, 64)
	figure = strings.TrimSuffix(strings.TrimRight(figure, "0"), ".")
	if figure == "-0" {
		return "0"
	}
	return figure
}

// WriteSheet writes rows for a spreadsheet. Excel reads UTF-8 only after a byte order mark, which trips some
// programs, so there is one only where it is needed.
func WriteSheet(w io.Writer, rows [][]Cell) error {
	const byteOrderMark = "\uFEFF"
	records := make([][]string, len(rows))
	needsMark := false
	for i, row := range rows {
		for _, cell := range row {
			records[i] = append(records[i], cell.String())
		}
		needsMark = needsMark || slices.ContainsFunc(records[i], goesBeyondASCII)
	}
	if needsMark {
		if _, err := io.WriteString(w, byteOrderMark); err != nil {
			return err
		}
	}
	return stdcsv.NewWriter(w).WriteAll(records)
}

func goesBeyondASCII(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}
