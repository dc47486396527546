package intent

import (
	"strconv"
	"strings"

	"github.com/hjob-project/hjob/analyzer/units"
)

// takeFigures takes the numbers that are no job's: executors, counts, limits and times of day.
func (s *sentence) takeFigures() {
	for i := 0; i < len(s.words); i++ {
		count := s.countAt(i)
		length, lengthEnd := s.lengthAt(i + 1)
		clock, clockEnd := s.clockAt(i + 1)
		switch {
		case count != "" && s.isExecutors(i):
			s.executors = count // the last one, in "from 10 executors to 20"
			s.take(i, i+1, figureSlot)
		case length > 0 && s.isAt(i, "than exceeds over") && !s.isAt(i+1, "the"):
			s.slowerThan = units.Span(length).String()
			start := i
			if s.isAt(i-1, "slower longer") {
				start--
			}
			s.take(start, lengthEnd, figureSlot)
		case length > 0:
			// In "by 2 hours" the number is no time of day.
		case clock != "" && s.isAt(i, "by before"):
			s.deadline = clock
			s.take(i, clockEnd, figureSlot)
		case clock != "" && s.isAt(i, "until till til"):
			s.length = s.lengthUntil(s.next(clock))
			s.take(i, clockEnd, timeSlot)
		case clock != "" && s.isAt(i, "since"):
			from := s.next(clock).AddDate(0, 0, -1)
			s.span = Span{Since: wholeHours(s.Now.Sub(from))}
			s.take(i, clockEnd, timeSlot)
		case clock != "" && s.isAt(i, "at around"):
			s.take(i, clockEnd, timeSlot)
		case count != "" && s.isCount(i):
			s.count = count
			s.take(i, i+1, figureSlot)
		}
	}
}

func (s *sentence) countAt(i int) string {
	count, err := strconv.Atoi(s.at(i))
	if err != nil && !s.isAt(i, "a an one") {
		count = int(spokenCounts[s.at(i)])
	}
	if count <= 0 {
		return ""
	}
	return strconv.Itoa(count)
}

func (s *sentence) isExecutors(i int) bool {
	const executors = "executors executor execs"
	follows := s.isAt(i-1, executors) || (s.isAt(i-1, "to of") && s.has(executors))
	return s.isAt(i+1, executors) || follows
}

func (s *sentence) isCount(i int) bool {
	if length, _ := s.lengthAt(i); length > 0 || strings.HasPrefix(s.at(i), "0") {
		return false
	}
	return s.isAt(i-1, "top last latest past first") ||
		s.isAt(i+1, "runs jobs lines alerts times biggest largest most reducers mappers tasks gb percent")
}
