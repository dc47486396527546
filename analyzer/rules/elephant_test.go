package rules

import (
	"slices"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// The figures of Dr. Elephant's own unit tests. What it rates Critical or Severe must be found, and
// what it rates None must stay below a warning, unless a reason is given.
func TestDrElephantsCases(t *testing.T) {
	type elephantCase struct {
		name    string
		rules   []string
		spec    spec
		serious bool
		differs string
	}
	var cases []elephantCase
	// Its map and reduce cases are the same, so each is tried as both.
	both := func(name string, serious bool, differs string, groups []group, ofPhase counters, container string, rules ...string) {
		p := properties{"mapreduce.map.memory.mb": container, "mapreduce.reduce.memory.mb": container}
		cases = append(cases,
			elephantCase{name + ", maps", rules, spec{maps: groups, ofMaps: ofPhase, properties: p}, serious, differs},
			elephantCase{
				name + ", reducers",
				rules,
				spec{maps: []group{{n: 1, time: time.Second}}, reduces: groups, ofReduces: ofPhase, properties: p},
				serious,
				differs,
			})
	}
	// Its data skew cases have no times, so a task takes a second for each megabyte, after its start.
	sized := func(n int, megabytes int64) group {
		return group{n: n, time: startup + time.Duration(megabytes)*time.Second, work: work{Bytes: megabytes * mb}}
	}
	timed := func(n int, seconds int) group {
		return group{n: n, time: time.Duration(seconds) * time.Second, work: work{Bytes: 100 * mb}}
	}
	for small, serious := range map[int64]bool{1: true, 10: true, 50: false} {
		both("data skew", serious, "", []group{sized(200, small), sized(200, 100)}, nil, "", "data-skew")
		both("time skew", serious, "", []group{timed(200, int(small)*1000), timed(200, 100_000)}, nil, "", "time-skew")
	}
	both("data skew, tiny", false, "", []group{sized(200, 1), sized(200, 5)}, nil, "", "data-skew")
	both("data skew, few tasks", false, "", []group{sized(5, 10), sized(5, 100)}, nil, "", "data-skew")
	both("time skew, few tasks", false, "half of a 28-hour run is at stake, however few the tasks", []group{
		timed(5, 10_000),
		timed(5, 100_000),
	}, nil, "", "time-skew")

	collecting := func(millis int64) counters {
		return counters{"GC_TIME_MILLIS": 100 * millis, "CPU_MILLISECONDS": 100 * 50_000}
	}
	both("GC 2 s", true, "2 s of a 1,000 s task is nothing to gain", []group{timed(100, 1000)}, collecting(2000), "", "gc")
	both("GC 1.5 s", true, "1.5 s of a 1,000 s task is nothing to gain", []group{timed(100, 1000)}, collecting(1500), "", "gc")
	both("GC 0.3 s", false, "", []group{timed(100, 1000)}, collecting(300), "", "gc")
	both("GC in short tasks", false, "", []group{timed(100, 100)}, collecting(2000), "", "gc")

	for _, c := range []struct {
		used      int64
		container string
		serious   bool
	}{{2048, "8192", true}, {3072, "8192", true}, {6144, "8192", false}, {256, "2048", false}, {1024, "2048", false}} {
		// No times are given; five minutes a task is ordinary.
		both("memory", c.serious, "", []group{{
			n:    100,
			time: 5 * time.Minute,
			work: work{Bytes: 100 * mb, Memory: c.used << 20, CPU: 1000},
		}}, nil, c.container, "oversized-containers")
	}
	for _, n := range []int{10, 1000} {
		both("long, 120 minutes", true, "", []group{timed(n, 7200)}, nil, "", "large-maps", "too-few-reducers")
		both("long, 60 minutes", true, "", []group{timed(n, 3600)}, nil, "", "large-maps", "too-few-reducers")
	}
	for n, serious := range map[int]bool{1000: true, 500: true, 5: false, 2: false} {
		both("short", serious, "", []group{{n: n, time: time.Minute, work: work{Bytes: 10 * mb}}}, nil, "", "small-maps", "small-reducers")
	}

	one := func(name string, serious bool, differs string, s spec, rules ...string) {
		cases = append(cases, elephantCase{name, rules, s, serious, differs})
	}
	reading := func(mebibytes, minutes int64) spec {
		return spec{maps: []group{{n: 100, time: time.Duration(minutes) * time.Minute, work: work{Bytes: mebibytes << 20 * 60 * minutes}}}}
	}
	one("speed 1", true, "", reading(1, 120), "slow-maps")
	one("speed 4", true, "", reading(4, 120), "slow-maps")
	one("speed 51", false, "", reading(51, 120), "slow-maps")
	one("speed, short", false, "", reading(1, 2), "slow-maps")
	spilling := func(maps int, spilled int64) spec {
		return spec{
			maps:   []group{timed(maps, 120)},
			ofMaps: counters{"MAP_OUTPUT_RECORDS": int64(maps) * 1000, "SPILLED_RECORDS": int64(maps) * spilled, "MAP_OUTPUT_BYTES": int64(maps) * 100_000},
		}
	}
	one("spill 3,000", true, "", spilling(1000, 3000), "map-spill")
	one("spill 2,500", true, "", spilling(1000, 2500), "map-spill")
	one("spill 1,000", false, "", spilling(1000, 1000), "map-spill")
	one("spill, few maps", false, "", spilling(10, 3000), "map-spill")
	for code, serious := range map[time.Duration]bool{5: true, 10: true, 80: false} {
		one("shuffle", serious, "", shuffling(30*time.Minute, 0, code*time.Minute), "slow-shuffle")
		one("sort", serious, "", shuffling(0, 30*time.Minute, code*time.Minute), "slow-shuffle")
	}
	one("short shuffle", false, "", shuffling(30*time.Second, 0, 30*time.Second), "slow-shuffle")
	one("queue limit", true, "the 15-minute limit of its default queue is one company's own", spec{maps: []group{timed(100, 870)}}, "queue-wait", "large-maps")
	caching := func(sizes string) spec {
		return spec{maps: someMaps, properties: properties{"mapreduce.job.cache.files.filesizes": sizes}}
	}
	one("large cache", true, "", caching("100,200,600000000"), "large-cache")
	one("small cache", false, "", caching("100,200,300"), "large-cache")

	for _, c := range cases {
		findings := slices.DeleteFunc(diagnose(t, c.spec.job()).Findings, func(f analyzer.Finding) bool { return !slices.Contains(c.rules, f.Rule) })
		agrees := len(findings) > 0
		if !c.serious {
			agrees = len(findings) == 0 || !findings[0].Severity.Pushed()
		}
		if agrees != (c.differs == "") {
			t.Errorf("%s (serious %v; %s): %+v", c.name, c.serious, c.differs, findings)
		}
	}
}
