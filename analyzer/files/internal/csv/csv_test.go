package csv

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/plaintext"
)

const columns = "job_id,name,start,duration_seconds,input_bytes\n"

// results gives each row as show writes it, or as its error.
func results(t *testing.T, text string, order DateOrder, show func(*analyzer.Job) any) []string {
	t.Helper()
	rows, err := Read(text, order)
	if err != nil {
		return []string{err.Error()}
	}
	var all []string
	for row := range rows {
		if row.Err != nil {
			all = append(all, row.Err.Error())
		} else {
			all = append(all, fmt.Sprint(show(row.Job)))
		}
	}
	return all
}

// expect takes a want that starts with "!" to be part of an error.
func expect(t *testing.T, input string, got []string, want ...string) {
	t.Helper()
	same := len(got) == len(want)
	for i := 0; same && i < len(got); i++ {
		part, isError := strings.CutPrefix(want[i], "!")
		same = got[i] == want[i] || (isError && strings.Contains(got[i], part))
	}
	if !same {
		t.Errorf("%q:\n got %q\nwant %q", input, got, want)
	}
}

var layouts = []string{
	"job_id,name,start,duration_seconds\njob_1_0001,a b,2024-01-02,5\n",
	"\ufeffJob ID;Name;Start;Duration (seconds);\rjob_1_0001;a b;2024-01-02;5;\r;;;;\r",
	"sep=\t\nRuns in January\n\nduration_seconds\tnote\tstart\tname\tjob_id\n5\t\t2024-01-02\ta b\tjob_1_0001",
	"```csv\n\"job_id\", \"name\", \"start\", \"duration_seconds\"\n" +
		"\"job_1_0001\" , \"a b\" , \"2024-01-02\", \"5\" \n```\n",
	"id,job_id,name,start,duration_seconds\n# a note\n17,job_1_0001, a b ,2024-01-02,5\n" +
		"id,job_id,name,start,duration_seconds\n",
	"| job_id | name | start | duration_seconds |\n|---|---|---|---|\n| job_1_0001 | a b | 2024-01-02 | 5 |\n",
}

func TestLayouts(t *testing.T) {
	show := func(j *analyzer.Job) any { return []any{j.ID, j.Name, j.State, j.Engine, j.Finish, j.Input.Unit} }
	for _, text := range layouts {
		got := results(t, text, 0, show)
		expect(t, text, got, "[job_1_0001 a b SUCCEEDED MAPREDUCE 2024-01-02 00:00:05 +0000 UTC ]")
	}
}

func TestBadRowsStopNothing(t *testing.T) {
	text := "job_id,name,start,duration_seconds,state\n" + strings.Join([]string{
		`job_1_0001,"never closed,2024-01-02,5,`,
		`job_1_0002,"two` + "\n" + `lines, ""quoted""",2024-01-02,5,failed`,
		`job_1_0003,a 5" disk,2024-01-02,5,`,
		`job_1_0004,a,b,2024-01-02,5,KILLED`,
		`job_1_0005,a,2024-01-02,,RUNNING`,
		`job_1_0006,a,2024-01-02,5,DONE`,
		`job_1_0007,,2024-01-02,5,`,
		`job_1_0008,a`,
		`job_1_0009,a,password=hunter22,5`,
		"job_1_0010,caf\xe9,2024-01-02,5",
		"job_1_0011,\xee\xf2\xf7\xb8\xf2,2024-01-02,5",
		"application_1_0012,cafe\u0301,2024-01-02,5",
		`Total,,,45,`,
	}, "\n")
	got := results(t, text, 0, func(j *analyzer.Job) any { return []any{j.Name, j.State, j.Engine} })
	expect(t, "rows", got,
		"line 2: a quote is never closed",
		"[two\nlines, \"quoted\" FAILED MAPREDUCE]",
		`[a 5" disk SUCCEEDED MAPREDUCE]`,
		"!line 6: it has more cells",
		"!line 7: the job had not finished",
		`!line 8: state "DONE"`,
		"line 9: name is empty",
		"line 10: start is empty",
		"!line 11: start is not a date",
		"[café SUCCEEDED MAPREDUCE]",
		"!CSV UTF-8",
		"[café SUCCEEDED YARN]",
		`!line 15: job_id "Total"`,
	)
}

func TestTablesWithoutRuns(t *testing.T) {
	for text, want := range map[string]string{
		columns:                               "!no rows",
		"job_id,name,start,duration\n1,2,3,4": "!no duration_seconds column",
		"a,b,c\n":                             "!no header",
	} {
		expect(t, text, results(t, text, 0, nil), want)
	}
}

func TestDates(t *testing.T) {
	const afternoon = "2024-01-31 13:45:00"
	check := func(order DateOrder, cells []string, want ...string) {
		t.Helper()
		text := columns
		for _, cell := range cells {
			text += fmt.Sprintf("job_1_0001,a,%q,1\n", cell)
		}
		show := func(j *analyzer.Job) any { return j.Start.Format("2006-01-02 15:04:05.999") }
		expect(t, text, results(t, text, order, show), want...)
	}
	for _, cell := range []string{
		"2024-01-31T13:45:00Z",
		"2024-01-31 13:45",
		"2024-01-31t19:15:00+0530",
		"2024-01-31 08:45:00.000 -05",
		"2024-01-31 13:45:00 +0000 UTC",
		"2024/1/31 1:45 pm",
		"31/01/2024 13:45",
		"1/31/24 1:45:00 PM",
		"31.01.2024, 13:45:00",
		"31-Jan-2024 13:45",
		"January 31, 2024 1:45 PM",
		"Wed Jan 31 13:45:00 UTC 2024",
		"Wed, 31 Jan 2024 13:45:00 GMT",
		"1706708700",
		"1706708700000",
		"45322.572916666664",
		"20240131 13:45",
	} {
		check(0, []string{cell}, afternoon)
	}
	for cell, want := range map[string]string{
		"2024-01-31 13:45:00,250": afternoon + ".25",
		"2024-01-31 12:05 AM":     "2024-01-31 00:05:00",
		"20240131":                "2024-01-31 00:00:00",
		"03/03/2024":              "2024-03-03 00:00:00",
		"01/02/2024":              "!day-first or month-first",
		"01.02.2024":              "!day-first or month-first",
		"24/01/31 13:45:00":       "!start or end with its year",
		"2024-01-31 13:45:00 IST": "!names a time zone",
		"1.70671E+12":             "!lost digits",
		"2024-02-30":              "!not a date",
		"2024-01-31 25:00":        "!not a date",
		"13:45":                   "!not a date",
		"2024013113":              "!not a date",
		"NaN":                     "!not a date",
	} {
		check(0, []string{cell}, want)
	}
	check(0, []string{"01/02/2024", "31/01/2024 13:45"}, "2024-02-01 00:00:00", afternoon)
	check(0, []string{"01/02/2024", "01/31/2024 13:45"}, "2024-01-02 00:00:00", afternoon)
	check(0, []string{"01/02/2024", "01/31/2024 13:45", "31/01/2024 13:45"},
		"!day-first or month-first", afternoon, afternoon)
	check(DayFirst, []string{"01/02/24 00:00:00", "01/31/2024"}, "2024-02-01 00:00:00", "!is not day-first")
}

func TestNumbers(t *testing.T) {
	for _, c := range []struct {
		separator string
		rows      [][2]string // seconds and bytes
		want      []string
	}{
		{",", [][2]string{{"470.713", "1,234"}, {"1.2e3", "2.5E+11"}, {"１２", "12.0"}},
			[]string{"470.713 1234", "1200 250000000000", "12 12"}},
		{",", [][2]string{{"1,234.5", "1,23,45,678"}, {"1,234", "n/a"}}, []string{"1234.5 12345678", "1234 0"}},
		{",", [][2]string{{"1,234", ""}}, []string{"!decimal mark or a thousands mark"}},
		{";", [][2]string{{"1.234", ""}}, []string{"!decimal mark or a thousands mark"}},
		{";", [][2]string{{"1.234", ""}, {"0.5", ""}}, []string{"1.234 0", "0.5 0"}},
		{";", [][2]string{{"1.234", ""}, {"470,713", "1.234.567"}}, []string{"1234 0", "470.713 1234567"}},
		{";", [][2]string{{"1\u00a0234,5", "1'000"}}, []string{"1234.5 1000"}},
		{",", [][2]string{{"-1", ""}, {"Inf", ""}, {"0x10", ""}, {"1", "5 GB"}, {"9e9", ""}, {"1", "1e30"}},
			[]string{"!zero or more", "!not a number", "!not a number", "!not a number", "!milliseconds", "!too large"}},
	} {
		text := strings.ReplaceAll(columns, ",", c.separator)
		for _, row := range c.rows {
			cells := []string{"job_1_0001", "a", "2024-01-02", `"` + row[0] + `"`, `"` + row[1] + `"`}
			text += strings.Join(cells, c.separator) + "\n"
		}
		show := func(j *analyzer.Job) any { return fmt.Sprint(j.Finish.Sub(j.Start).Seconds(), j.Input.Amount) }
		expect(t, text, results(t, text, 0, show), c.want...)
	}
}

func write(out io.Writer, jobs []*analyzer.Job) error {
	return Write(out, func(yield func(*analyzer.Job, error) bool) {
		for _, job := range jobs {
			yield(job, nil)
		}
	})
}

func TestWrite(t *testing.T) {
	start := time.Date(2024, 1, 2, 4, 4, 5, 0, time.FixedZone("", 3600))
	var out strings.Builder
	err := write(&out, []*analyzer.Job{
		{
			ID:     analyzer.JobID{Epoch: 1, Number: 1},
			Engine: analyzer.MapReduce,
			Name:   "load_20240102",
			Series: analyzer.Series{Name: "load"},
			State:  analyzer.Succeeded,
			Start:  start,
			Finish: start.Add(1500 * time.Millisecond),
			Input:  analyzer.Input{Amount: 9, Unit: analyzer.InputRecords},
		},
		{
			ID:     analyzer.JobID{Epoch: 1, Number: 2},
			Engine: analyzer.Spark,
			Name:   "\t=1+1\x1b",
			User:   "-x",
			Queue:  "+q",
			State:  analyzer.Waiting,
		},
	})
	want := "job_id,name,start,duration_seconds,input_bytes,user,queue,state\n" +
		"job_1_0001,load,2024-01-02T03:04:05Z,1.5,,,,SUCCEEDED\n" +
		"application_1_0002,'=1+1,,,,'-x,'+q,WAITING\n"
	if err != nil || out.String() != want {
		t.Errorf("got %v\n%s\nwant\n%s", err, &out, want)
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range layouts {
		f.Add(text)
	}
	f.Add(columns + "job_1_0001,\"a\nb\",1/31/24 1:45:00 PM +01:00,\"1,234.5\",1e3\n")
	f.Fuzz(func(t *testing.T, text string) {
		rows, err := Read(text, 0)
		if err != nil {
			return
		}
		line := 0
		for row := range rows {
			j := row.Job
			isJobOrError := (j == nil) != (row.Err == nil)
			isImpossible := j != nil && (j.ID.IsZero() || j.Finish.Before(j.Start) || j.Input.Amount < 0)
			if !isJobOrError || isImpossible || row.Line <= line {
				t.Fatalf("after line %d: %+v, %+v", line, row, j)
			}
			line = row.Line
		}
	})
}

func FuzzRoundTrip(f *testing.F) {
	f.Add("=a,\"b\" , c", uint32(470713))
	f.Add("''@x", uint32(0))
	f.Fuzz(func(t *testing.T, user string, millis uint32) {
		// Only text that a person could see comes back the same.
		isTidy := utf8.ValidString(user) && user == plaintext.OneLine(norm.NFC.String(user))
		if !isTidy || strings.ContainsAny(user, "\ufeff\u200b") {
			return
		}
		start := time.UnixMilli(1700000000000 + int64(millis)).UTC()
		j := &analyzer.Job{
			ID:     analyzer.JobID{Epoch: 1},
			Name:   "a",
			User:   user,
			State:  analyzer.Killed,
			Start:  start,
			Finish: start.Add(time.Duration(millis) * time.Millisecond),
		}
		var out strings.Builder
		if err := write(&out, []*analyzer.Job{j}); err != nil {
			t.Fatal(err)
		}
		show := func(j *analyzer.Job) any { return []any{j.User, j.Start, j.Finish, j.State} }
		expect(t, out.String(), results(t, out.String(), 0, show), fmt.Sprint(show(j)))
	})
}
