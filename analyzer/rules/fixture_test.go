package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

var start = time.Date(2026, 3, 2, 3, 0, 0, 0, time.UTC)

// group is so many alike tasks.
type group struct {
	n    int
	time time.Duration
	work analyzer.Work
	host string // by default they are spread over twenty
}

// spec describes a job. Its tasks run in one wave unless width is set, and its reducers start when the maps end.
type spec struct {
	maps, reduces              []group
	width                      int
	ofMaps, ofReduces, overall analyzer.Counters
	properties                 analyzer.Properties
	change                     func(*analyzer.Job) // before Digest
}

func (s spec) job() *analyzer.Job {
	j := &analyzer.Job{
		ID: analyzer.JobID{Epoch: 1, Number: 1}, Name: "orders", Engine: analyzer.MapReduce, State: analyzer.Succeeded, Queue: "default",
		Submit: start, Start: start, Counters: analyzer.Counters{},
	}
	clock := analyzer.MillisOf(start)
	for kind, groups := range [][]group{s.maps, s.reduces} {
		p := j.Phase(analyzer.TaskKind(kind))
		p.Counted, p.Counters = true, analyzer.Counters{}
		bytesCounter := []string{"HDFS_BYTES_READ", "REDUCE_SHUFFLE_BYTES"}[kind]
		slots := slices.Repeat([]analyzer.Millis{clock}, max(s.width, 1))
		for _, g := range groups {
			for range g.n {
				slot := slices.Index(slots, slices.Min(slots))
				begin := slots[slot]
				end := begin + analyzer.Millis(g.time.Milliseconds())
				if s.width > 0 {
					slots[slot] = end
				}
				host := g.host
				if host == "" {
					host = fmt.Sprint("node", p.Total%20)
				}
				p.Tasks = append(p.Tasks, analyzer.Task{Index: int32(p.Total), State: analyzer.Succeeded, Start: begin, Finish: end, Work: new(g.work),
					Attempts: []analyzer.Attempt{{State: analyzer.Succeeded, Start: begin, Finish: end, Host: host}}})
				p.Total, p.Completed, clock = p.Total+1, p.Total+1, max(clock, end)
				p.Counters[bytesCounter] += g.work.Bytes
				p.Counters["PHYSICAL_MEMORY_BYTES"] += g.work.Memory
				p.Counters["CPU_MILLISECONDS"] += g.work.CPU
			}
		}
		maps.Copy(p.Counters, []analyzer.Counters{s.ofMaps, s.ofReduces}[kind])
		for name, value := range p.Counters {
			j.Counters[name] += value
		}
	}
	maps.Copy(j.Counters, s.overall)
	j.Finish = clock.Time()
	if s.change != nil {
		s.change(j)
	}
	j.Digest(s.properties)
	return j
}

func engine(t *testing.T, changes ...func(*Settings)) *Engine {
	t.Helper()
	settings := DefaultSettings()
	for _, change := range changes {
		change(&settings)
	}
	e, err := New(settings)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func diagnose(t *testing.T, job *analyzer.Job) analyzer.Diagnosis {
	t.Helper()
	return engine(t).Diagnose(Facts{Job: job, Now: start.Add(time.Hour)})
}

func finding(d analyzer.Diagnosis, rule string) (analyzer.Finding, bool) {
	i := slices.IndexFunc(d.Findings, func(f analyzer.Finding) bool { return f.Rule == rule })
	if i < 0 {
		return analyzer.Finding{}, false
	}
	return d.Findings[i], true
}

func indicator(d analyzer.Diagnosis, id string) analyzer.Indicator {
	return d.Indicators[slices.IndexFunc(d.Indicators, func(i analyzer.Indicator) bool { return i.ID == id })]
}

// words is all that a finding says, for looking things up in.
func words(f analyzer.Finding) string {
	return strings.Join(append([]string{string(f.Severity), f.Summary, f.Promise(), f.Evidence, f.Quote}, f.Lines...), " | ")
}

func wantAll(t *testing.T, name, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("%s: no %q in: %s", name, want, got)
		}
	}
}

const (
	mb = 1_000_000
	gb = 1000 * mb
)

// someMaps are unremarkable: a minute and a half each, on a split's worth of input.
var someMaps = []group{{n: 40, time: 90 * time.Second, work: analyzer.Work{Bytes: 256 * mb}}}
