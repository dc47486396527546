package yarn

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/yarn/internal/logreply"
)

// A session's queries take turns in its containers. This file picks out of their logs what one query wrote.

// ownLogs leaves out what a container wrote for other queries, and for a task's other attempts.
// A master's files that are not about one DAG hold the errors of them all, so they go too.
func ownLogs(files []logreply.File, c container, query analyzer.JobID) []logreply.File {
	isOwn := func(file logreply.File) bool { return file.Name == "syslog_"+c.attempt }
	if c.master {
		isOwn = func(file logreply.File) bool { return file.Name == "syslog_"+query.String() }
	}
	hasOwn := slices.ContainsFunc(files, isOwn)
	return slices.DeleteFunc(slices.Clone(files), func(file logreply.File) bool {
		if !strings.HasPrefix(file.Name, "syslog_") {
			return c.master && hasOwn
		}
		id, _ := analyzer.ParseID(file.Name)
		return id != query || (hasOwn && !isOwn(file))
	})
}

// attemptMark is what Tez writes to a container's stdout and stderr before and after each attempt.
var attemptMark = regexp.MustCompile(`(?m)^.*(Starting to run new|Completed running) task attempt: (\w+)\r?\n?`)

// attemptsPart leaves out what a reused container printed for other attempts, which may be other people's.
// Text with no marks is taken whole.
func attemptsPart(text, attempt string) string {
	marks := attemptMark.FindAllStringSubmatchIndex(text, -1)
	if len(marks) == 0 || attempt == "" {
		return text
	}
	isOwn := func(mark []int) bool { return text[mark[4]:mark[5]] == attempt }
	isStart := func(mark []int) bool { return strings.HasPrefix(text[mark[2]:], "Starting") }
	first := slices.IndexFunc(marks, isOwn)
	if first < 0 {
		return ""
	}
	from := 0 // the tail may have lost its start
	if isStart(marks[first]) {
		from = marks[first][1]
	}
	// What follows its end is its own too, such as the error with which the container exits.
	for _, mark := range marks[first+1:] {
		if isStart(mark) {
			return text[from:mark[0]]
		}
	}
	return text[from:]
}
