package blockkit

import (
	"strings"
	"testing"

	"github.com/hjob-project/hjob/commands/reply"
)

func TestATableGivesUpItsIndentationBeforeItsRows(t *testing.T) {
	for rows, isList := range map[int]bool{10: true, 100: false} {
		var r reply.Reply
		r.Add(reply.Headline, "Jobs")
		table := r.AddTable()
		for i := range rows {
			table.Row(i, "ok")
		}
		message := post(t, newFake(t), r)
		hasList := strings.Contains(string(message.Blocks), "rich_text_list")
		if hasList != isList || strings.Count(message.Visible(), "\n• ") != rows {
			t.Errorf("%d rows: %s", rows, message.Blocks)
		}
	}
}

func TestItemsAreListedAroundTheirCode(t *testing.T) {
	var r reply.Reply
	r.Add(reply.Heading, "Waste")
	r.Add(reply.Item, "orders")
	r.AddCode("-D a=b")
	r.Add(reply.Item, "billing")
	r.AddSpans(reply.Item, reply.Span{Mention: "U1"})
	message := post(t, newFake(t), r)
	const want = "Waste\n• orders\n-D a=b\n• billing\n• @U1"
	if message.Visible() != want || strings.Count(string(message.Blocks), "rich_text_list") != 2 {
		t.Errorf("%s", message.Blocks)
	}
}
