package store

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
)

func TestSearchFindsRunsHoweverFarBack(t *testing.T) {
	s := fresh(t)
	const all = 2*searchStep + 10
	var jobs []*analyzer.Job
	for number := 1; number <= all; number++ {
		job := thin(number, fmt.Sprint("name", number%3))
		job.Finish = day0.Add(time.Duration(number/4) * time.Hour) // a step can end between runs that end together
		jobs = append(jobs, job)
	}
	jobs[0].User = "ana"
	record(t, s, jobs...)
	every := func(*analyzer.Job) bool { return true }
	isAnas := func(job *analyzer.Job) bool { return job.User == "ana" }
	for name, c := range map[string]struct {
		search Search
		want   func(number int) bool
	}{
		"all":        {Search{Wanted: every}, func(int) bool { return true }},
		"the oldest": {Search{Wanted: isAnas}, func(n int) bool { return n == 1 }},
		"two names":  {Search{Names: []string{"name1", "name2"}, Wanted: every}, func(n int) bool { return n%3 != 0 }},
		"since":      {Search{Since: day0.Add(2 * time.Hour), Wanted: every}, func(n int) bool { return n >= 8 }},
	} {
		var got, want []int
		for job, err := range s.Search(t.Context(), c.search) {
			must(t, err)
			got = append(got, job.ID.Number)
		}
		for number := all; number >= 1; number-- {
			if c.want(number) {
				want = append(want, number)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %d runs, want %d", name, len(got), len(want))
		}
	}
}

func TestFittingYieldsWhatASelectorPicksAndLittleElse(t *testing.T) {
	s := fresh(t)
	long := strings.Repeat("x", 300)
	for number, row := range [][4]string{
		{"Orders", "Orders 2026-01-01", "ana", "root.eng.etl"},
		{"Orders", "Orders 2026-01-02", "ana", "root.eng.etl"},
		{"query(Stage-1)", "query (Stage-1)", "Bo", "default"},
		{"orders_eu", long + "end", "bo2", "root.eng.ml"},
	} {
		job := thin(number+1, row[0])
		job.Name = row[1]
		job.User = row[2]
		job.Queue = row[3]
		record(t, s, job)
	}
	for selector, want := range map[alert.Selector]string{
		"orders*":                    "Orders orders_eu",
		"ORDERS_EU":                  "orders_eu",
		"query":                      "query(Stage-1)",
		"name:query":                 "query(Stage-1)",
		"orders 2026-01-02":          "Orders",
		"orders 2026-01-01":          "",
		"*_eu":                       "orders_eu",
		alert.Selector(long + "?nd"): "orders_eu",
		"user:bo":                    "query(Stage-1)",
		"user:b*":                    "orders_eu query(Stage-1)",
		"queue:root.eng":             "Orders orders_eu",
		"queue:etl":                  "Orders",
		"job_1700000000000_0003":     "query(Stage-1)",
		"nothing":                    "",
	} {
		got := read(t, s, func(tx *Tx) (names []string) {
			for job := range tx.Fitting(selector) {
				names = append(names, job.Series.Name)
			}
			return names
		})
		slices.Sort(got)
		if strings.Join(got, " ") != want {
			t.Errorf("%.30s: %q", selector, got)
		}
	}
}
