package blockkit

import (
	"fmt"
	"strings"

	"github.com/slack-go/slack"

	"github.com/hjob-project/hjob/commands/reply"
)

// table writes a row as an item of a list, which wraps on a phone where columns would not fit.
func (w *writer) table(table *reply.Table) {
	shown := table.Rows[:min(len(table.Rows), w.room.rows)]
	major := min(len(shown), len(table.Rows)-table.Minor)
	if w.room.lists {
		w.list(shown[:major], table.Columns())
	} else {
		w.bulletedLines(shown[:major], table.Columns())
	}
	for _, row := range shown[major:] {
		w.minorRow(row)
	}
	w.endNotes()
	if len(table.Rows) > 0 {
		w.inPart = true
	}
	if left := len(table.Rows) - len(shown); left > 0 {
		w.newLine()
		w.text(fmt.Sprintf("… and %d more", left), false)
	}
}

func (w *writer) list(rows [][]reply.Span, columns []reply.Column) {
	w.endSection()
	var items []slack.RichTextElement
	for _, row := range rows {
		w.row(row, columns)
		if len(w.section) > 0 {
			items = append(items, slack.NewRichTextSection(w.section...))
		}
		w.section = nil
	}
	if len(items) > 0 {
		w.rich = append(w.rich, slack.NewRichTextList(slack.RTEListBullet, 0, items...))
	}
}

func (w *writer) bulletedLines(rows [][]reply.Span, columns []reply.Column) {
	for _, row := range rows {
		w.newLine()
		w.text("• ", false)
		w.row(row, columns)
	}
}

// row writes "first  second · title third", without the cells that are empty.
func (w *writer) row(row []reply.Span, columns []reply.Column) {
	w.span(row[0], true)
	separator := "  "
	for i := 1; i < len(row); i++ {
		if row[i] == (reply.Span{}) {
			continue
		}
		title := ""
		if i < len(columns) && !columns[i].SelfEvident {
			title = columns[i].Title + " "
		}
		w.text(separator+title, false)
		w.span(row[i], false)
		separator = " · "
	}
}

func (w *writer) minorRow(row []reply.Span) {
	var cells []string
	for _, cell := range row[1:] {
		cells = append(cells, cell.Text)
	}
	w.note(reply.Plain(row[0]) + ": " + strings.Join(cells, " · "))
}
