package explain

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

var monday = time.Date(2026, 1, 5, 2, 0, 0, 0, time.UTC)

// shapeOfRun is a map-only job: tasks of one length, so many at a time.
type shapeOfRun struct {
	maps, width int
	each, wait  time.Duration
	lastExtra   time.Duration // the last map takes this much longer
	lastRetried bool          // because its first attempt failed
	sortMB      string
}

func (s shapeOfRun) job() *analyzer.Job {
	j := &analyzer.Job{State: analyzer.Succeeded, Submit: monday, Start: monday.Add(s.wait), Counters: analyzer.Counters{"HDFS_BYTES_READ": int64(s.maps) << 27}}
	j.Maps.Total = s.maps
	for i := range s.maps {
		start := j.Start.Add(s.each * time.Duration(i/s.width))
		j.Finish = start.Add(s.each)
		task := analyzer.Task{Index: int32(i), State: analyzer.Succeeded, Start: analyzer.MillisOf(start)}
		if i == s.maps-1 {
			j.Finish = j.Finish.Add(s.lastExtra)
			task.Attempts = []analyzer.Attempt{{State: analyzer.Succeeded, Start: task.Start, Host: "node7"}}
			if s.lastRetried {
				j.Maps.FailedAttempts, task.Attempts[0].Start = 1, analyzer.MillisOf(start.Add(s.lastExtra))
			}
		}
		task.Finish = analyzer.MillisOf(j.Finish)
		j.Maps.Tasks = append(j.Maps.Tasks, task)
	}
	j.Digest(analyzer.Properties{"mapreduce.task.io.sort.mb": s.sortMB})
	return j
}

func TestCompareNamesTheLargestPartFirst(t *testing.T) {
	usual := shapeOfRun{maps: 100, width: 20, each: 2 * time.Minute, sortMB: "512"}
	for reason, c := range map[string]struct {
		change func(*shapeOfRun)
		says   string
	}{
		"input":      {func(s *shapeOfRun) { s.maps = 200 }, "26.8 GB, against 13.4 GB"},
		"queue-wait": {func(s *shapeOfRun) { s.wait = 10 * time.Minute }, "waited 10m"},
		"containers": {func(s *shapeOfRun) { s.width = 10 }, "10 maps at a time, against 20"},
		"straggler":  {func(s *shapeOfRun) { s.lastExtra = 10 * time.Minute }, "on node7"},
		"retries":    {func(s *shapeOfRun) { s.lastExtra, s.lastRetried = 10*time.Minute, true }, "1 map attempt failed"},
		"setting":    {func(s *shapeOfRun) { s.each, s.sortMB = 4*time.Minute, "10" }, "io.sort.mb is 10, against 512"},
		"task-speed": {func(s *shapeOfRun) { s.each = 4 * time.Minute }, "median map took 4m"},
	} {
		slower := usual
		c.change(&slower)
		slower.wait += time.Minute // a smaller second part
		got, _ := Compare(slower.job(), usual.job(), monday)
		var sum time.Duration
		for _, part := range got.Parts {
			sum += part.Time
		}
		top := got.Parts[0]
		if top.Reason != reason || (top.Time-10*time.Minute).Abs() > 70*time.Second || (sum-got.Difference).Abs() > 35*time.Second || reason != "queue-wait" && !strings.Contains(top.Detail, c.says) {
			t.Errorf("%s: %v is %+v", reason, got.Difference, got.Parts)
		}
		if back, _ := Compare(usual.job(), slower.job(), monday); back.Difference != -got.Difference || back.Parts[0].Reason != reason {
			t.Errorf("%s, the other way round: %+v", reason, back.Parts)
		}
	}
}

func TestCompareGivesNoPartsThatCancelOut(t *testing.T) {
	usual := shapeOfRun{maps: 100, width: 20, each: 2 * time.Minute}.job()
	crowded := shapeOfRun{maps: 100, width: 50, each: 8 * time.Minute}.job()
	smallFiles := shapeOfRun{maps: 1000, width: 20, each: 20 * time.Second}.job()
	smallFiles.Input = usual.Input
	for reason, job := range map[string]*analyzer.Job{"task-speed": crowded, "splits": smallFiles} {
		if got, _ := Compare(job, usual, monday); len(got.Parts) != 1 || got.Parts[0].Reason != reason {
			t.Errorf("%s: %+v", reason, got.Parts)
		}
	}
}

func TestALiveJobIsComparedByTheTasksThatHaveRun(t *testing.T) {
	usual := shapeOfRun{maps: 100, width: 20, each: 2 * time.Minute}.job()
	usual.Reduces.Total, usual.Reduces.Counted = 8, true
	for each, says := range map[time.Duration]string{8 * time.Minute: "median map took 8m, against 2m", time.Hour: "no map has finished after 30m"} {
		now, job := monday.Add(30*time.Minute), shapeOfRun{maps: 100, width: 20, each: each}.job()
		job.Maps.Tasks = slices.DeleteFunc(job.Maps.Tasks, func(task analyzer.Task) bool { return task.Start.Time().After(now) })
		live := &analyzer.Job{State: analyzer.Running, Submit: monday, Start: monday, Maps: analyzer.Phase{Total: 100, Tasks: job.Maps.Tasks}}
		for i, task := range live.Maps.Tasks {
			if task.Finish.Time().After(now) {
				live.Maps.Tasks[i] = analyzer.Task{Index: task.Index, State: analyzer.Running, Start: task.Start}
			} else {
				live.Maps.Completed++
			}
		}
		// It has fewer reducers too, but they have not begun.
		live.Reduces.Total, live.Reduces.Counted = 1, true
		live.Digest(nil)
		got, _ := Compare(live, usual, now)
		if got.Parts[0].Reason != "task-speed" || !strings.Contains(got.Parts[0].Detail, says) || slices.ContainsFunc(got.Parts, func(p Part) bool { return p.Reason == "setting" }) {
			t.Errorf("maps of %v: %+v", each, got.Parts)
		}
	}
}

func TestUsageTakesTheCollectorsFiguresOverAnEstimate(t *testing.T) {
	job := &analyzer.Job{State: analyzer.Succeeded, MemorySeconds: 5 * 1024 * 3600, Settings: analyzer.Settings{"mapreduce.map.memory.mb": "4096"},
		Counters: analyzer.Counters{"MILLIS_MAPS": 3_600_000},
		Maps:     analyzer.Phase{Total: 2, Counters: analyzer.Counters{"CPU_MILLISECONDS": 900_000, "PHYSICAL_MEMORY_BYTES": 2 << 30}}}
	if u := UsageOf(job); u.Reserved.GiBHours() != 5 || u.Used.GiBHours() != 1 || u.Used.CoreHours() != 0.25 || u.Sampled != 0 {
		t.Errorf("estimated: %+v", u)
	}
	job.Counters["HJOB_MAP_SAMPLES"], job.Counters["HJOB_MAP_CPU_MILLICORES"], job.Counters["HJOB_MAP_MEMORY_KIB"] = 10, 5000, 10*3<<20
	u := UsageOf(job)
	if cpu, memory, _ := u.Shares(); cpu != 0.5 || memory != 0.75 || u.Sampled != 1 {
		t.Errorf("sampled: %+v", u)
	}
	if ways, _ := (Category{CPU: []float64{0.6, 1}, Memory: []float64{0, 0.7}}).Outside(u); strings.Join(ways, ", ") != "CPU under 60%, memory over 70%" {
		t.Error(ways)
	}
}

func weekOf(days int, load func(hour int) float64) *Week {
	var hours []Hour
	for hour := range days * 24 {
		hours = append(hours, Hour{Start: monday.Add(time.Duration(hour-2) * time.Hour), Samples: 2, Load: 2 * load(hour%24), LimitMiB: 1000})
	}
	return WeekOf(hours, time.UTC)
}

func TestBetterHour(t *testing.T) {
	// Full, but for 09:00 alone and 14:00 to 17:00.
	gaps := func(hour int) float64 {
		return map[bool]float64{true: 0.1, false: 0.95}[hour == 9 || hour >= 14 && hour < 17]
	}
	idle := map[string]*Week{"root.adhoc": weekOf(7, func(int) float64 { return 0.1 })}
	for want, c := range map[string]struct {
		own    *Week
		others map[string]*Week
		lasts  time.Duration
	}{
		"Start it at 09:00":         {weekOf(7, gaps), nil, 30 * time.Minute},
		"Start it at 14:00":         {weekOf(7, gaps), nil, 150 * time.Minute},
		"Run it in root.adhoc":      {weekOf(7, gaps), idle, time.Hour},
		"No other hour":             {weekOf(7, func(int) float64 { return 0.9 }), nil, time.Hour},
		"hjob has sampled root.etl": {weekOf(2, gaps), idle, time.Hour},
	} {
		if got, _ := BetterHour(Slot{Queue: "root.etl", Submit: monday, Duration: c.lasts}, c.own, c.others); !strings.HasPrefix(got, want) {
			t.Errorf("want %q, got %q", want, got)
		}
	}
	for memory, want := range map[float64]bool{100: false, 500: true, 950: false} {
		if got := (Slot{Submit: monday, Duration: time.Hour, MemoryMiB: memory}).Crowds(weekOf(7, gaps)); got != want {
			t.Errorf("holding %v of 1000: crowds is %v", memory, got)
		}
	}
}

func TestSlowing(t *testing.T) {
	for recent, want := range map[time.Duration]bool{24 * time.Minute: false, 26 * time.Minute: true} {
		var history []analyzer.Run
		for back := range 20 {
			history = append(history, analyzer.Run{
				State:    analyzer.Succeeded,
				Finish:   monday.AddDate(0, 0, -back),
				Duration: map[bool]time.Duration{true: recent, false: 20 * time.Minute}[back < 7],
			})
		}
		if _, _, slower := Slowing(history, monday.AddDate(0, 0, -6)); slower != want {
			t.Errorf("from 20m to %v: %v", recent, slower)
		}
	}
}
