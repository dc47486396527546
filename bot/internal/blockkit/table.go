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
	columns := table.Columns()
	for _, row := range shown[:major] {
		w.item(func() { w.row(row, columns) })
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

// item adds what content writes to the list that the text ends in, or starts a list.
func (w *writer) item(content func()) {
	if !w.room.lists {
		w.newLine()
		w.text("• ", false)
		content()
		return
	}
	w.endSection()
	content()
	if len(w.section) == 0 {
		return
	}
	list := w.lastList()
	if list == nil {
		list = slack.NewRichTextList(slack.RTEListBullet, 0)
		w.rich = append(w.rich, list)
	}
	list.Elements = append(list.Elements, slack.NewRichTextSection(w.section...))
	w.section = nil
}

// lastList returns nil unless the rich text ends in a list.
func (w *writer) lastList() *slack.RichTextList {
	if len(w.rich) == 0 {
		return nil
	}
	last, _ := w.rich[len(w.rich)-1].(*slack.RichTextList)
	return last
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
