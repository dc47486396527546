package words

import (
	"strings"

	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/commands/reply"
)

// WithMentions mentions the people whom a line names by their ids, in that order. The rest of it stays text.
func WithMentions(line string, people []alert.Recipient) []reply.Span {
	var spans []reply.Span
	for _, person := range people {
		lead, rest, found := strings.Cut(line, string(person))
		isID := person.IsUser() || person.IsGroup() || person.IsChannel()
		if !found || !isID {
			continue
		}
		if lead != "" {
			spans = append(spans, reply.Span{Text: lead})
		}
		spans = append(spans, Who(person))
		line = rest
	}
	return append(spans, reply.Span{Text: line})
}
