// Package words holds the wording that several replies share, so that a job, a
// person or an amount is written the same way wherever it appears.
package words

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/plaintext"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/commands/reply"
)

// longestName is how many bytes of a name a reply shows.
const longestName = 120

var slackCommand = regexp.MustCompile(`(^|[ :])hjob (diagnose \S+|compare|history|jobs|rules|help|` +
	`(?:un)?subscribe|subscriptions|(?:un)?mute|claim|alerts|top|queues|usage|report)\b`)

// InSlack turns "hjob compare" in advice into "/hjob compare".
func InSlack(advice string) string {
	return slackCommand.ReplaceAllStringFunc(advice, func(command string) string {
		if strings.HasSuffix(command, "FILE") {
			return command // only a terminal reads files
		}
		return strings.Replace(command, "hjob", "/hjob", 1)
	})
}

// Dots joins the parts that are not empty.
func Dots(parts ...string) string {
	known := slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" })
	return strings.Join(known, " · ")
}

// Optional returns the text if it applies, and else nothing. Dots and a reply leave out what is empty.
func Optional(applies bool, text string) string {
	if applies {
		return text
	}
	return ""
}

// Capital starts a text of hjob's own with a capital letter.
func Capital(text string) string {
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

// ShortName makes someone else's text fit in a line.
func ShortName(name string) string {
	return plaintext.Shorten(plaintext.OneLine(name), longestName)
}

// InSentence is a job's name in the middle of a sentence. A query's text is quoted, or it would run into the rest.
func InSentence(name string) string {
	subject := analyzer.Subject(name)
	isQuery := subject != name
	if !isQuery {
		return ShortName(name)
	}
	openingQuote := strings.IndexByte(subject, '"')
	return ShortName(subject[openingQuote:])
}

// Title is what a reply calls a job: its normalized name if it has a name, and else its id.
func Title(job *analyzer.Job) string {
	switch {
	case job.Name != "" || job.Labels.Name != "":
		return ShortName(job.Series.Name)
	case !job.ID.IsZero():
		return job.DisplayID()
	}
	return "This job"
}

// Who mentions a person, a group or a channel. What is done in a terminal is done by nobody in Slack.
func Who(recipient alert.Recipient) reply.Span {
	switch {
	case recipient == "":
		return reply.Span{Text: "the terminal"}
	case recipient.IsEmail():
		return reply.Span{Text: string(recipient)}
	}
	return reply.Span{Mention: string(recipient)}
}

// Hours writes a number of hours. It keeps two figures of a small amount, which would otherwise read as 0.
func Hours(amount float64) string {
	const smallest = 0.0001 // below this, %g would write an exponent
	if amount >= smallest && amount < 1 {
		return fmt.Sprintf("%.2g", amount)
	}
	return units.Decimal(amount)
}

// Millis writes a duration that is given in milliseconds.
func Millis(n int64) string { return units.Duration(time.Duration(n) * time.Millisecond) }

// MedianAndSlowest sums up the times of a stage's tasks.
func MedianAndSlowest(times analyzer.Spread) string {
	return fmt.Sprintf("median %s, slowest %s", Millis(times.Median), Millis(times.Max))
}

// Input describes what a job read, or is empty when that is unknown.
func Input(job *analyzer.Job) string {
	if job.Input.Unit == "" {
		return ""
	}
	return job.Input.Describe()
}
