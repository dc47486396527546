package errtree

import (
	"strings"

	"github.com/hjob-project/hjob/analyzer/internal/logline"
	"github.com/hjob-project/hjob/analyzer/internal/scan"
)

// unwrapped joins the lines that a terminal broke at its right edge.
func unwrapped(text string) string {
	width := terminalWidth(text)
	if width == 0 && !strings.Contains(text, "Lost task ") {
		return text
	}
	var joined strings.Builder
	before := ""
	for raw := range strings.Lines(text) {
		row := strings.TrimSuffix(raw, "\n")
		reachedEdge := width > 0 && len(before) == width
		isBroken := reachedEdge || breaksLostTask(before, row)
		continues := isBroken && mayContinue(row)
		if joined.Len() > 0 && !continues {
			joined.WriteByte('\n')
		}
		joined.WriteString(row)
		before = row
	}
	return joined.String()
}

// terminalWidth returns the length of the longest lines if one of them runs on into another, and otherwise 0.
func terminalWidth(text string) int {
	const (
		narrowest = 80
		widest    = 300
	)
	longest := 0
	runsOn := false
	before := ""
	for raw := range strings.Lines(text) {
		row := strings.TrimSuffix(raw, "\n")
		if len(row) > longest {
			longest = len(row)
			runsOn = false
		}
		if longest > widest {
			return 0
		}
		if longest >= narrowest && len(row) == longest && len(before) == longest {
			const alikeBytes = 4
			runsOn = runsOn || (mayContinue(row) && !startsAlike(before, row[:alikeBytes]))
		}
		before = row
	}
	if !runsOn {
		return 0
	}
	return longest
}

func mayContinue(row string) bool {
	startsOwnLine := scan.HasAnyPrefix(row, []string{"\t", "  ", "at ", causedBy}) || logline.StartsRecord(row)
	return row != "" && !startsOwnLine
}

// breaksLostTask reports whether a row holds the rest of the words with which Spark names a task and its host.
func breaksLostTask(before, row string) bool {
	_, task, isNamed := strings.Cut(scan.LastBytes(before, 2*shortLookahead), "Lost task ")
	return isNamed && !strings.Contains(task, ":") && strings.Contains(scan.FirstBytes(row, 2*shortLookahead), "): ")
}

// startsAlike reports whether text starts with a prefix, but for the figures in it.
func startsAlike(text, prefix string) bool {
	if len(text) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		areFigures := isDigit(text[i]) && isDigit(prefix[i])
		if text[i] != prefix[i] && !areFigures {
			return false
		}
	}
	return true
}

// withoutSharedPrefix takes a prefix of no known form off a frame. The line before shows it, by starting alike.
func withoutSharedPrefix(text, before string) string {
	head := scan.FirstBytes(text, logline.MaxPrefixBytes)
	for _, start := range []string{"\tat ", " at ", "\t... ", " ... "} {
		at := strings.Index(head, start)
		if at <= 0 {
			continue
		}
		prefix := strings.TrimSpace(text[:at])
		rest := text[at+1:]
		if !startsAlike(before, prefix) || scan.ContainsAny(prefix, typeEndings) {
			continue
		}
		if _, length := javaFrame(rest); length > 0 || isFrameRemnant(rest) {
			return rest
		}
	}
	return text
}

// withoutBold undoes the Markdown with which people point at a line.
func withoutBold(text string) string {
	inside, opens := strings.CutPrefix(text, "**")
	inside, closes := strings.CutSuffix(inside, "**")
	if opens && closes && !strings.HasPrefix(inside, "*") {
		return strings.TrimSpace(inside)
	}
	return text
}
