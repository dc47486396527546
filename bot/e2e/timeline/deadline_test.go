package timeline_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/yarn/replay"
	"github.com/hjob-project/hjob/bot/e2e/rig"
)

// addNights gives a job twelve earlier runs, each so long after midnight, and returns tonight's.
func addNights(r *rig.Rig, name string, at, runs time.Duration) replay.Job {
	job := replay.Job{Name: name, User: "ana", Runs: runs}
	for back := 12; back >= 0; back-- {
		job.Submit = time.Now().AddDate(0, 0, -back).Add(at)
		if back > 0 {
			r.Hadoop.Add(job)
		}
	}
	return job
}

func TestADeadlineIsWarnedOfWhileTheJobRunsAndOnlyOnce(t *testing.T) {
	t.Parallel()
	timeline(t, sometimes, func(t *testing.T, r *rig.Rig) {
		tonight := addNights(r, "orders", 10*minute, 30*minute)
		tonight.Runs = 90 * minute
		r.Hadoop.Add(tonight)
		r.Start()
		r.Say(rig.Bo, rig.General, "subscribe orders late by 01:00")
		r.Say(rig.Admin, rig.AdminRoom, "subscribe orders late by 2am")
		r.Pass(30 * minute)
		r.WantHeard(rig.General, "orders is likely to miss its 01:00 UTC deadline: it is slower than usual")
		rig.Want(t, r.Heard(rig.General)[0].Visible(),
			"The expected end is 01:", "It usually starts at 00:10 and takes 30m", "its progress and 12 earlier runs")
		r.Stop()
		r.Start()
		r.Pass(2 * hour)
		r.WantHeard(rig.General, "likely to miss", "> orders missed its 01:00 UTC deadline by 40m: it ended at 01:40")
		r.WantHeard(rig.AdminRoom)
		r.WantHeard(rig.Ana, "is slow", "> succeeded")
		rig.Want(t, r.Say(rig.Bo, rig.General, "history orders").Visible(),
			"met its 01:00 deadline on 12 of 13 days", "met its 02:00 deadline on 13 of 13 days")
		rig.Want(t, r.Say(rig.Bo, rig.General, "report").Visible(), "met its 01:00 deadline on 6 of 7 days")
	})
}

func TestWhatHoldsUpADeadlineAndHowItEnds(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		change func(*replay.Job)
		want   []string
	}{
		"on time": {change: func(*replay.Job) {}},
		"never submitted": {
			change: func(job *replay.Job) { job.Name = "another" },
			want: []string{
				"it has not started. If it starts now, the expected end is 01:0",
				"> has missed its 01:00 UTC deadline: it has not started",
			},
		},
		"queued": {
			change: func(job *replay.Job) { job.Wait = 30 * minute },
			want:   []string{"it is waiting in its queue", "> deadline by 10m"},
		},
		"queued, and then quick": {
			change: func(job *replay.Job) {
				job.Wait = 25 * minute
				job.Runs = 15 * minute
			},
			want: []string{"it is waiting in its queue", "> met its 01:00 UTC deadline: it ended at 00:50, with 10m to spare"},
		},
		"named in its settings": {
			change: func(job *replay.Job) {
				job.Name = "etl.jar"
				job.Properties = map[string]string{"hjob.name": "orders"}
			},
		},
		"failed": {
			change: func(job *replay.Job) {
				job.Outcome = analyzer.Failed
				job.Runs = 5 * minute
			},
			want: []string{"it failed. With a rerun now", "> has missed its 01:00 UTC deadline: it failed"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			timeline(t, sometimes, func(t *testing.T, r *rig.Rig) {
				tonight := addNights(r, "orders", 10*minute, 30*minute)
				c.change(&tonight)
				r.Hadoop.Add(tonight)
				r.Start()
				r.Say(rig.Bo, rig.General, "subscribe orders late by 1")
				r.Pass(80 * minute)
				r.WantHeard(rig.General, c.want...)
			})
		})
	}
}

func TestAJobThatIsNamedInItsSettingsIsKnownWhileItWaits(t *testing.T) {
	t.Parallel()
	timeline(t, sometimes, func(t *testing.T, r *rig.Rig) {
		job := replay.Job{Name: "etl.jar", Runs: 30 * minute, Properties: map[string]string{"hjob.name": "orders"}}
		for back := range 4 {
			job.Submit = time.Now().AddDate(0, 0, back-3).Add(10 * minute)
			if back == 3 {
				job.Wait = hour
			}
			r.Hadoop.Add(job)
		}
		r.Start()
		r.Say(rig.Bo, rig.General, "subscribe orders late by 1")
		r.Pass(40 * minute)
		r.WantHeard(rig.General, "orders is likely to miss its 01:00 UTC deadline: it is waiting in its queue")
	})
}

func TestAStallPutsADeadlineAtRiskOnlyIfItIsLong(t *testing.T) {
	t.Parallel()
	for still, want := range map[time.Duration][]string{
		20 * minute: nil,
		70 * minute: {"it is stalled. If the stall lasts as long again", "> deadline by 30m"},
	} {
		timeline(t, sometimes, func(t *testing.T, r *rig.Rig) {
			tonight := addNights(r, "orders", 10*minute, 20*minute)
			tonight.Runs += still
			tonight.Done = func(elapsed time.Duration) float64 {
				worked := max(min(elapsed, 4*minute), elapsed-still)
				return worked.Minutes() / 20
			}
			r.Hadoop.Add(tonight)
			r.Start()
			r.Say(rig.Bo, rig.General, "subscribe orders late by 01:10")
			r.Pass(110 * minute)
			r.WantHeard(rig.General, want...)
		})
	}
}

func TestAPipelineHasOneWarningThatNamesItsStep(t *testing.T) {
	t.Parallel()
	timeline(t, sometimes, func(t *testing.T, r *rig.Rig) {
		if err := r.Config.TimeZone.UnmarshalText([]byte("Europe/Berlin")); err != nil {
			t.Fatal(err)
		}
		for i, name := range []string{"dw_extract", "dw_join", "dw_publish"} {
			tonight := addNights(r, name, time.Duration(i)*21*minute+minute, 20*minute)
			if i == 0 {
				tonight.Runs = hour
			} else {
				tonight.Submit = tonight.Submit.Add(40 * minute)
			}
			r.Hadoop.Add(tonight)
		}
		r.Start()
		r.Say(rig.Bo, rig.General, "subscribe dw_* late by 02:20")
		r.Pass(30 * minute)
		r.WantHeard(rig.General, "dw_* is likely to miss its 02:20 CET deadline: dw_extract is slower than usual")
		rig.Want(t, r.Heard(rig.General)[0].Visible(), "Still to run after it: dw_join, then dw_publish (about 42 minutes)")
		r.Pass(90 * minute)
		r.WantHeard(rig.General, "likely to miss", "> dw_* missed its 02:20 CET deadline by 23m")
		rig.Want(t, r.Say(rig.Bo, rig.General, "history dw_*").Visible(), "dw_* met its 02:20 deadline on 12 of 13 days")
	})
}

func TestAWatcherThatCannotSeeDoesNotSayThatAJobHasNotStarted(t *testing.T) {
	t.Parallel()
	for _, server := range []string{"rm", "jhs"} {
		for wait, want := range map[time.Duration][]string{0: nil, 30 * minute: {"deadline by 10m"}} {
			t.Run(fmt.Sprint(server, wait), func(t *testing.T) {
				t.Parallel()
				timeline(t, sometimes, func(t *testing.T, r *rig.Rig) {
					tonight := addNights(r, "orders", 10*minute, 30*minute)
					tonight.Submit = tonight.Submit.Add(wait)
					r.Hadoop.Add(tonight)
					r.Start()
					r.Say(rig.Bo, rig.General, "subscribe orders late by 1")
					r.Pass(5 * minute)
					r.Break(down(server))
					r.Pass(75 * minute)
					r.Break(nil)
					r.Pass(10 * minute)
					if server == "jhs" && wait > 0 {
						want = []string{"it started late", "> deadline by 10m"}
					}
					r.WantHeard(rig.General, want...)
				})
			})
		}
	}
}

func TestADeadlineThatIsMutedOrWasSetTooLateIsSilent(t *testing.T) {
	t.Parallel()
	timeline(t, sometimes, func(t *testing.T, r *rig.Rig) {
		addNights(r, "orders", 10*minute, 30*minute)
		r.Start()
		r.Say(rig.Bo, rig.General, "subscribe orders late by 1")
		r.Say(rig.Admin, rig.AdminRoom, "subscribe orders late by 1")
		r.Say(rig.Bo, rig.General, "mute orders 1d")
		r.Pass(65 * minute)
		r.Say(rig.Ana, rig.Queue, "subscribe orders late by 00:50")
		r.Pass(10 * minute)
		r.WantHeard(rig.AdminRoom, "it has not started", "> has missed")
		r.WantHeard(rig.General)
		r.WantHeard(rig.Queue)
	})
}
