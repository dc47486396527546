package csv

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"
)

// DateOrder says how to read a date such as 01/02/2024.
type DateOrder int

// The orders. Without one, such a date is read only if another row shows the order.
const (
	DayFirst DateOrder = iota + 1
	MonthFirst
)

// A start outside these years is a misreading.
const (
	firstYear = 1990
	lastYear  = 2199
)

var (
	errNoDate    = errors.New("is not a date; write it like 2024-01-31T13:45:00Z")
	errAmbiguous = errors.New(
		"could be day-first or month-first; say which with --dates day-first or --dates month-first")
	errShortYear = errors.New("could start or end with its year; " +
		"write the year in full, or if it comes last, give --dates day-first or --dates month-first")
)

// dateStyle works out whether a file puts the day or the month first.
type dateStyle struct {
	given         DateOrder
	sawDayFirst   bool // some date can be read only so
	sawMonthFirst bool
}

func (s *dateStyle) observe(cell string) {
	date, clock := splitClock(cell)
	n, isNumeric := splitNumeric(date)
	startsWithYear := len(n.first) > len("31")
	if !isNumeric || startsWithYear || n.yearMayLead(clock) {
		return
	}
	canBeDayFirst := !n.dayFirst().IsZero()
	canBeMonthFirst := !n.monthFirst().IsZero()
	if canBeDayFirst && !canBeMonthFirst {
		s.sawDayFirst = true
	}
	if canBeMonthFirst && !canBeDayFirst {
		s.sawMonthFirst = true
	}
}

func (s dateStyle) parse(cell string) (time.Time, error) {
	t, err := s.parseAnyYear(cell)
	if err != nil {
		return time.Time{}, err
	}
	// This also catches a day that does not exist, which is read as the zero time.
	if t.Year() < firstYear || t.Year() > lastYear {
		return time.Time{}, errNoDate
	}
	return t.UTC(), nil
}

func (s dateStyle) parseAnyYear(cell string) (time.Time, error) {
	if count, isCount := asCount(cell); isCount {
		return fromCount(count, cell)
	}
	date, clock := splitClock(cell)
	sinceMidnight, yearAfterClock, err := parseClock(clock)
	if err != nil {
		return time.Time{}, err
	}
	if n, isNumeric := splitNumeric(date); isNumeric && yearAfterClock == "" {
		midnight, err := s.numericDay(n, clock)
		return midnight.Add(sinceMidnight), err
	}
	return namedDay(date + " " + yearAfterClock).Add(sinceMidnight), nil
}

// splitClock cuts a time before its hour, in upper case.
func splitClock(cell string) (date, clock string) {
	cell = strings.ToUpper(norm.NFKC.String(cell))
	untilHour, _, hasClock := strings.Cut(cell, ":")
	if !hasClock {
		return cell, ""
	}
	beforeHour := strings.TrimRight(untilHour, "0123456789")
	return strings.TrimRight(beforeHour, "T_, "), cell[len(beforeHour):]
}

// numericDay chooses among the readings of a date: by --dates, by the date itself, or else by the other rows.
func (s dateStyle) numericDay(n numericDate, clock string) (time.Time, error) {
	if len(n.first) == len("2024") {
		return n.yearFirst(), nil
	}
	dayFirst := n.dayFirst()
	monthFirst := n.monthFirst()
	yearMayLead := n.yearMayLead(clock)
	switch {
	case dayFirst.IsZero() && monthFirst.IsZero() && !yearMayLead:
		return time.Time{}, errNoDate

	case s.given == DayFirst && dayFirst.IsZero():
		return time.Time{}, errors.New("is not day-first, as --dates says")
	case s.given == MonthFirst && monthFirst.IsZero():
		return time.Time{}, errors.New("is not month-first, as --dates says")
	case s.given == DayFirst:
		return dayFirst, nil
	case s.given == MonthFirst:
		return monthFirst, nil

	case yearMayLead:
		return time.Time{}, errShortYear
	case monthFirst.IsZero(), dayFirst.Equal(monthFirst):
		return dayFirst, nil
	case dayFirst.IsZero():
		return monthFirst, nil

	case s.sawDayFirst && !s.sawMonthFirst:
		return dayFirst, nil
	case s.sawMonthFirst && !s.sawDayFirst:
		return monthFirst, nil
	}
	return time.Time{}, errAmbiguous
}

var namedLayouts = []string{
	"2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2 Jan 06", "2006 Jan 2", "20060102",
	"Mon 2 Jan 2006", "Mon Jan 2 2006", "Monday 2 January 2006", "Monday January 2 2006",
}

// namedDay reads a date that spells its month out. It is zero for anything else.
func namedDay(date string) time.Time {
	isSeparator := func(r rune) bool { return strings.ContainsRune(" ,.-/", r) }
	words := strings.Join(strings.FieldsFunc(date, isSeparator), " ")
	for _, layout := range namedLayouts {
		if t, err := time.Parse(layout, words); err == nil {
			return t
		}
	}
	return time.Time{}
}

// asCount reads a cell that counts days, seconds or milliseconds.
func asCount(cell string) (float64, bool) {
	if strings.Contains(cell, ":") {
		return 0, false
	}
	count, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	isEightDigitDate := count >= 1e7 && count < 1e8 // as in 20240131
	return count, err == nil && !isEightDigitDate
}

// fromCount reads a time as a number. For the years that Hadoop has been in use, its size gives the unit.
func fromCount(count float64, cell string) (time.Time, error) {
	const (
		spreadsheetDayOf1970 = 25569
		millisecondsPerDay   = 24 * 3600 * 1000
	)
	isSpreadsheetDay := count > 3e4 && count < 1e5     // 1982 to 2173
	isUnixSeconds := count > 1e9 && count < 2e9        // 2001 to 2033; 2024013113 may be a date and an hour
	isUnixMilliseconds := count > 1e12 && count < 5e12 // 2001 to 2128
	switch {
	case strings.ContainsAny(cell, "eE"):
		return time.Time{}, errors.New("has lost digits to a spreadsheet; export the column as text or as a date")
	case isSpreadsheetDay:
		days := count - spreadsheetDayOf1970
		return time.UnixMilli(int64(math.Round(days * millisecondsPerDay))), nil
	case isUnixSeconds:
		return time.UnixMicro(int64(math.Round(count * 1e6))), nil
	case isUnixMilliseconds:
		return time.UnixMilli(int64(count)), nil
	}
	return time.Time{}, errNoDate
}
