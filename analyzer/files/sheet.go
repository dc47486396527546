package files

import (
	"io"

	"github.com/hjob-project/hjob/analyzer/files/internal/csv"
)

// Cell is one cell of a sheet: its Figure if it has one, and else its Text.
type Cell = csv.Cell

// WriteSheet writes rows as CSV for a spreadsheet, which shows each text as text and each figure as a number.
func WriteSheet(w io.Writer, rows [][]Cell) error { return csv.WriteSheet(w, rows) }
