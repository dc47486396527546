package alert

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// peers is so many alike jobs of a crowd.
type peers struct {
	count   int
	quiet   time.Duration // how long they have moved nothing
	slow    bool          // they have just been found slow
	hold    *analyzer.Hold
	changes []jobChange
}

func stalledPeers(count int, changes ...jobChange) peers {
	return peers{count: count, quiet: 15 * time.Minute, changes: changes}
}

func healthyPeers(count int, changes ...jobChange) peers {
	return peers{count: count, changes: changes}
}

func waitingPeers(count int, changes ...jobChange) peers {
	return stalledPeers(count, append(changes, inState(analyzer.Waiting))...)
}

func peersStuckOn(host string, count int, changes ...jobChange) peers {
	stuck := stalledPeers(count, changes...)
	stuck.hold = &analyzer.Hold{Kind: analyzer.HoldOneTask, Host: host}
	return stuck
}

// crowdOf returns an observed job and its peers, which are numbered and named from 101.
func (d *desk) crowdOf(o Observation, groups ...peers) Crowd {
	crowd := Crowd{{Job: o.Job, Progress: o.Progress}}
	for _, group := range groups {
		for range group.count {
			number := 100 + len(crowd)
			changes := append([]jobChange{named(fmt.Sprint("peer", number))}, group.changes...)
			member := Member{Job: d.running(number, time.Hour, changes...), Progress: d.quietFor(group.quiet), Hold: group.hold}
			if group.slow {
				member.SlowAt = d.now
			}
			crowd = append(crowd, member)
		}
	}
	return crowd
}

func (d *desk) seeAmong(o Observation, groups ...peers) []Alert {
	return d.see(o, d.crowdOf(o, groups...)...)
}

func TestWhenTroublesAreOneIncident(t *testing.T) {
	d := newDesk(t)
	other := inQueue("root.adhoc")
	third := inQueue("root.ml")
	launcher := func(job *analyzer.Job) { job.Name = "oozie:launcher:T=hive" }
	stalled := d.stalledJob(1)
	onNode7 := d.stalledJob(1, stuckOn("node7"))
	inEtl := func(jobs int) *Scope { return &Scope{Queue: "root.etl", Jobs: jobs} }
	cases := []struct {
		name  string
		job   Observation
		peers []peers
		least int // alerts.incident_jobs, if not the default of 5
		want  *Scope
	}{
		{name: "four are too few", job: stalled, peers: []peers{stalledPeers(3)}},
		{name: "five are enough", job: stalled, peers: []peers{stalledPeers(4)}, want: inEtl(5)},
		{name: "as few as is set", job: stalled, peers: []peers{stalledPeers(1)}, least: 2, want: inEtl(2)},
		{name: "a quarter of the queue", job: stalled, peers: []peers{stalledPeers(4), healthyPeers(15)}, want: inEtl(5)},
		{name: "under a quarter of it", job: stalled, peers: []peers{stalledPeers(4), healthyPeers(16)}},
		{
			name:  "other queues' health",
			job:   stalled,
			peers: []peers{stalledPeers(4), healthyPeers(99, other)},
			want:  inEtl(5),
		},
		{
			name:  "very many, in a huge queue",
			job:   stalled,
			peers: []peers{stalledPeers(49), healthyPeers(500)},
			want:  inEtl(50),
		},
		{name: "not quite so many", job: stalled, peers: []peers{stalledPeers(48), healthyPeers(500)}},

		{name: "nearly stalled", job: stalled, peers: []peers{{count: 4, quiet: 10 * time.Minute}}, want: inEtl(5)},
		{name: "not nearly", job: stalled, peers: []peers{{count: 4, quiet: 10*time.Minute - time.Second}}},
		{name: "stalled a while ago", job: stalled, peers: []peers{{count: 4, quiet: 30 * time.Minute}}, want: inEtl(5)},
		{name: "stalled long ago", job: stalled, peers: []peers{{count: 4, quiet: 31 * time.Minute}}},
		{name: "launchers only wait", job: stalled, peers: []peers{stalledPeers(4, launcher)}},
		{name: "slow together", job: d.slowJob(1), peers: []peers{{count: 4, slow: true}}, want: inEtl(5)},
		{name: "a failure is its own", job: d.failedJob(1), peers: []peers{stalledPeers(9)}},
		{name: "waiting is another trouble", job: stalled, peers: []peers{waitingPeers(9)}},

		{
			name:  "across queues",
			job:   stalled,
			peers: []peers{stalledPeers(2), stalledPeers(2, other)},
			want:  &Scope{Jobs: 5},
		},
		{
			name:  "across a large cluster",
			job:   stalled,
			peers: []peers{stalledPeers(2), stalledPeers(2, other), healthyPeers(16, third)},
		},
		{
			name:  "four in five in its queue",
			job:   stalled,
			peers: []peers{stalledPeers(7), stalledPeers(2, other)},
			want:  inEtl(8),
		},
		{
			name:  "fewer in its queue",
			job:   stalled,
			peers: []peers{stalledPeers(6), stalledPeers(2, other)},
			want:  &Scope{Jobs: 9},
		},
		{name: "another queue's incident", job: stalled, peers: []peers{stalledPeers(4, other)}},
		{
			name:  "an unknown queue",
			job:   d.stalledJob(1, inQueue("")),
			peers: []peers{stalledPeers(4)},
			want:  &Scope{Jobs: 5},
		},

		{name: "two on a node", job: onNode7, peers: []peers{peersStuckOn("node7", 1)}},
		{
			name:  "three on a node",
			job:   onNode7,
			peers: []peers{peersStuckOn("node7", 2, other)},
			want:  &Scope{Host: "node7", Jobs: 3},
		},
		{
			name:  "two on a node, if so set",
			job:   onNode7,
			peers: []peers{peersStuckOn("node7", 1)},
			least: 2,
			want:  &Scope{Host: "node7", Jobs: 2},
		},
		{
			name:  "half are on other nodes",
			job:   onNode7,
			peers: []peers{peersStuckOn("node7", 2), peersStuckOn("node8", 3)},
			want:  inEtl(6),
		},
		{
			name:  "others are on no known node",
			job:   onNode7,
			peers: []peers{peersStuckOn("node7", 2), stalledPeers(9)},
			want:  &Scope{Host: "node7", Jobs: 3},
		},
		{
			name:  "the only node",
			job:   d.stalledJob(1, stuckOn("node7"), withActiveNodes(1)),
			peers: []peers{peersStuckOn("node7", 2)},
		},
		{
			name:  "one of two nodes",
			job:   d.stalledJob(1, stuckOn("node7"), withActiveNodes(2)),
			peers: []peers{peersStuckOn("node7", 2)},
			want:  &Scope{Host: "node7", Jobs: 3},
		},
	}
	for _, c := range cases {
		d := newDesk(t)
		if c.least > 0 {
			d.Settings.Alerts.IncidentJobs = c.least
		}
		wantEqual(t, c.name, d.seeAmong(c.job, c.peers...)[0].Scope, c.want)
	}
}

func TestWhenJobsThatWaitAreOneIncident(t *testing.T) {
	full := func(jobs int) *Scope { return &Scope{Queue: "root.etl", Crowded: true, Jobs: jobs} }
	elsewhere := waitingPeers(2, inQueue("root.adhoc"))
	cases := []struct {
		name  string
		why   jobChange
		peers peers
		want  *Scope
	}{
		{name: "one waits", why: schedulerSays(queueIsFull), peers: stalledPeers(9)},
		{name: "two wait", why: schedulerSays(queueIsFull), peers: waitingPeers(1), want: full(2)},
		{name: "others wait elsewhere", why: schedulerSays(queueIsFull), peers: elsewhere},
		{name: "four are at a user's limit", why: schedulerSays(userIsFull), peers: waitingPeers(3)},
		{name: "five are", why: schedulerSays(userIsFull), peers: waitingPeers(4), want: full(5)},
		{name: "no healthy node", why: withActiveNodes(0), want: &Scope{Crowded: true, Jobs: 1}},
		{name: "for any queue", why: withActiveNodes(0), peers: elsewhere, want: &Scope{Crowded: true, Jobs: 3}},
	}
	for _, c := range cases {
		d := newDesk(t)
		wantEqual(t, c.name, d.seeAmong(d.waitingJob(1, c.why), c.peers)[0].Scope, c.want)
	}
}

func TestWhatAnIncidentSaysAndWhoHears(t *testing.T) {
	d := newDesk(t)
	const (
		noTuning = "Nothing in these jobs needs tuning. "
		shared   = noTuning + "Look at what they share: the queue, HDFS, or a service that they call."
		fiveJobs = "Affected: orders, peer101, peer102, peer103, peer104"
	)
	cases := []struct {
		job   Observation
		peers []peers
		words []string // the headline, the details and the action
		to    []Recipient
	}{
		{
			job:   d.stalledJob(1),
			peers: []peers{{count: 6, slow: true}},
			words: []string{"7 jobs are stalled at once in root.etl.", fiveJobs + ", and 2 more.", shared},
			to:    []Recipient{"CETL"},
		},
		{
			job:   d.slowJob(1),
			peers: []peers{{count: 2, slow: true}, {count: 2, slow: true, changes: []jobChange{inQueue("root.adhoc")}}},
			words: []string{"5 jobs are slow at once in prod.", fiveJobs + ".", shared},
			to:    []Recipient{"CETL", "U1", "CADMINS"},
		},
		{
			job:   d.stalledJob(1, stuckOn("node7")),
			peers: []peers{peersStuckOn("node7", 4)},
			words: []string{
				"5 jobs are stalled on one node, node7.",
				fiveJobs + ".",
				noTuning + "An admin should check that node.",
			},
			to: []Recipient{"CETL", "CADMINS"},
		},
		{
			job:   d.waitingJob(1, schedulerSays(userIsFull)),
			peers: []peers{waitingPeers(4), healthyPeers(1, holdingMiB(4096))},
			words: []string{
				"root.etl has no room: 5 jobs are waiting.",
				"Likely cause: peer105 (job_1_0105, user etl) holds 4 GiB, 100% of the total in root.etl.",
				"For example orders: it is waiting to start, and etl has reached the user limit in root.etl.",
				fiveJobs + ".",
				noTuning + "For orders: Wait for that user's other jobs, or run fewer at once.",
			},
			to: []Recipient{"CETL"},
		},
		{
			job: d.waitingJob(1, withActiveNodes(0)),
			words: []string{
				"prod has no healthy node, with 1 job waiting.",
				"Affected: orders.",
				noTuning + "Tell the cluster's admins.",
			},
			to: []Recipient{"CETL", "CADMINS"},
		},
	}
	for _, c := range cases {
		d := newDesk(t)
		d.Settings.QueueChannels = map[string]Recipient{"etl": "CETL"}
		d.Settings.Alerts.AdminChannel = "CADMINS"
		decided := d.seeAmong(c.job, c.peers...)
		incident := theOne(t, Incident, decided)
		words := slices.Concat([]string{incident.Headline}, incident.Details, []string{incident.Action})
		wantEqual(t, "words", words, c.words)
		wantEqual(t, incident.Headline, incident.To, c.to)

		own := decided[1]
		wantEqual(t, "who hears the job's own alert", own.To, nil)
		wantEqual(t, "why not", own.Withheld, "it is part of an incident: "+incident.Headline)
		wantEqual(t, "the job's incident", own.Incident, incident.Key)
	}
}

func TestAnIncidentKeepsToWhatPeopleAskedFor(t *testing.T) {
	subscribing := func(kinds ...Kind) Audience {
		return Audience{Subscriptions: []Subscription{{Selector: "peer101", To: "U2", Kinds: kinds}}}
	}
	muting := func(selector Selector, who Recipient) Audience {
		return Audience{Mutes: []Mute{{Selector: selector, For: who, Until: noon.Add(day)}}}
	}
	cases := []struct {
		name     string
		audience Audience
		want     string
	}{
		{name: "to incidents", audience: subscribing(Incident), want: "incident to U1 U2"},
		{name: "to stalls", audience: subscribing(Stalled), want: "incident to U1 U2"},
		{name: "to slow runs", audience: subscribing(Slow), want: "incident to U1 U2"},
		{name: "to failures", audience: subscribing(Failed), want: "incident to U1"},
		{name: "one job muted", audience: muting("orders", "U1"), want: "incident to U1"},
		{name: "all muted", audience: muting("*", "U1"), want: "incident withheld: " + NoRecipient},
		{name: "all muted for everyone", audience: muting("*", ""), want: "incident withheld: " + NoRecipient},
	}
	for _, c := range cases {
		d := newDesk(t)
		d.Audience = c.audience
		wantEqual(t, c.name, fates(d.seeAmong(d.stalledJob(1), stalledPeers(4))[:1]), c.want)
	}
}

func TestQueuesWithoutAlertsHearOfNoIncident(t *testing.T) {
	d := newDesk(t)
	d.Settings.QueueChannels = map[string]Recipient{"etl": "CETL", "adhoc": "CADHOC"}
	d.Settings.Alerts.Queues = []string{"etl"}
	adhoc := inQueue("root.adhoc")
	got := d.seeAmong(d.stalledJob(1, adhoc), stalledPeers(4, adhoc))
	wantEqual(t, "its own jobs", fates(got), "stalled withheld: its queue is not in alerts.queues")
	got = d.seeAmong(d.stalledJob(2), stalledPeers(4, adhoc), stalledPeers(2))
	wantEqual(t, "the cluster's", theOne(t, Incident, got).To, []Recipient{"CETL"})
}

// withIncident returns a desk on which job 1 and its peers began an incident at noon. User bob is U2.
func withIncident(t *testing.T, peers int) (*desk, Alert) {
	t.Helper()
	d := newDesk(t)
	d.Settings.Owners.Users["bob"] = "U2"
	return d, theOne(t, Incident, d.seeAmong(d.stalledJob(1), stalledPeers(peers)))
}

func TestWhichLaterTroublesJoinAnIncident(t *testing.T) {
	cases := []struct {
		name   string
		after  time.Duration
		change jobChange
		peers  int
		want   bool
	}{
		{name: "soon after", after: 15 * time.Minute, change: ofUser("etl"), want: true},
		{name: "later, alone", after: 16 * time.Minute, change: ofUser("etl")},
		{name: "later, as it goes on", after: time.Hour, change: ofUser("etl"), peers: 4, want: true},
		{name: "in another queue", change: inQueue("root.adhoc")},
		{name: "among others in another queue", change: inQueue("root.adhoc"), peers: 4},
		{name: "on another cluster", change: onCluster("test")},
	}
	for _, c := range cases {
		d, incident := withIncident(t, 4)
		d.wait(c.after)
		own := theOne(t, Stalled, d.seeAmong(d.stalledJob(2, c.change), stalledPeers(c.peers, c.change)))
		wantEqual(t, c.name, own.Incident == incident.Key, c.want)
	}
}

func TestAnotherCauseInTheSamePlaceIsAnotherIncident(t *testing.T) {
	d, _ := withIncident(t, 4)
	d.wait(time.Hour)
	theOne(t, Incident, d.seeAmong(d.waitingJob(2), waitingPeers(4)))
	theOne(t, Incident, d.seeAmong(d.stalledJob(3, stuckOn("node7")), peersStuckOn("node7", 2)))
	d.wait(time.Hour)
	theOne(t, Incident, d.seeAmong(d.stalledJob(4, stuckOn("node8")), peersStuckOn("node8", 2)))
}

func TestSomeoneWhoseJobJoinsLateIsToldOnce(t *testing.T) {
	d, incident := withIncident(t, 4)
	d.wait(time.Minute)
	wantEqual(t, "decisions for an owner who knows", len(d.see(d.stalledJob(2))), 1)

	want := incident
	want.Key += "/job_1_0003"
	want.At = d.now
	want.To = []Recipient{"U2"}
	want.Scope = nil
	want.Topic = ""
	wantEqual(t, "the copy", theOne(t, Incident, d.see(d.stalledJob(3, ofUser("bob")))), want)
	wantEqual(t, "decisions for that owner's next job", len(d.see(d.stalledJob(4, ofUser("bob")))), 1)

	d.wait(time.Hour)
	notes := d.CloseIncidents("prod", nil, &d.ledger, d.now)
	wantEqual(t, "notes", fates(notes), "incident to U1; incident to U2")
	wantEqual(t, "threads", []string{notes[0].Follows, notes[1].Follows}, []string{incident.Key, want.Key})
	wantEqual(t, "headline", notes[0].Headline, "The incident in root.etl is over, after 1h 1m.")
}

func TestAnIncidentThatNobodyHeardOfReachesALateOwnerAndEnds(t *testing.T) {
	d := newDesk(t)
	nobody := ofUser("nobody")
	d.seeAmong(d.stalledJob(1, nobody), stalledPeers(4, nobody))
	wantEqual(t, "the copy", fates(d.see(d.stalledJob(2))[:1]), "incident to U1")
	notes := d.CloseIncidents("prod", nil, &d.ledger, noon.Add(time.Hour))
	wantEqual(t, "notes", fates(notes), "incident withheld: "+NoRecipient+"; incident to U1")
}

func TestAnIncidentIsOverWhenFewOfItsJobsAreLeft(t *testing.T) {
	cases := []struct {
		began, left int
		want        bool
	}{
		{began: 5, left: 0, want: true},
		{began: 5, left: 1, want: true},
		{began: 5, left: 2},
		{began: 12, left: 2, want: true},
		{began: 12, left: 3},
		{began: 40, left: 4, want: true},
		{began: 40, left: 5}, // enough for an incident of their own
	}
	for _, c := range cases {
		d, _ := withIncident(t, c.began-1)
		d.wait(time.Hour)
		left := d.crowdOf(Observation{Job: d.running(1, time.Hour)}, peers{count: c.left, quiet: 75 * time.Minute})
		name := fmt.Sprintf("%d of %d left", c.left, c.began)
		wantEqual(t, name, len(d.CloseIncidents("prod", left, &d.ledger, d.now)) > 0, c.want)
		wantEqual(t, name+", then none", len(d.CloseIncidents("prod", nil, &d.ledger, d.now)) > 0, !c.want)
	}
}

func TestAnIncidentDoesNotEndAsItBegins(t *testing.T) {
	d, _ := withIncident(t, 4)
	wantEqual(t, "at once", fates(d.CloseIncidents("prod", nil, &d.ledger, noon)), "")
	wantEqual(t, "on another cluster", fates(d.CloseIncidents("test", nil, &d.ledger, noon.Add(day))), "")
	note := theOne(t, Incident, d.CloseIncidents("prod", nil, &d.ledger, noon.Add(-time.Hour)))
	wantEqual(t, "after the clock went back", note.Headline, "The incident in root.etl is over, after 0s.")
}

func TestAnIncidentKnowsItsJobsAfterTheClockHasJumped(t *testing.T) {
	d, _ := withIncident(t, 4)
	d.see(d.stalledJob(101))
	d.wait(day)
	crowd := d.crowdOf(d.stalledJob(1), stalledPeers(1))
	wantEqual(t, "its own two jobs", fates(d.CloseIncidents("prod", crowd, &d.ledger, d.now)), "")
	d.see(d.stalledJob(2))
	crowd = d.crowdOf(d.stalledJob(2), stalledPeers(1))
	wantEqual(t, "one of them and another", fates(d.CloseIncidents("prod", crowd, &d.ledger, d.now)), "incident to U1")
}

func TestAFullQueueIsOneIncidentUntilNoJobWaits(t *testing.T) {
	d := newDesk(t)
	incident := theOne(t, Incident, d.seeAmong(d.waitingJob(1), waitingPeers(11)))
	d.wait(3 * time.Hour)
	last := d.waitingJob(2)
	wantEqual(t, "hours later", theOne(t, Stalled, d.see(last)).Incident, incident.Key)
	wantEqual(t, "one waits", fates(d.CloseIncidents("prod", d.crowdOf(last), &d.ledger, d.now)), "")
	hung := d.crowdOf(d.stalledJob(2))
	wantEqual(t, "it started, and hung", fates(d.CloseIncidents("prod", hung, &d.ledger, d.now)), "incident to U1")
}

func TestAnIncidentThatComesBackSoonStaysInItsThread(t *testing.T) {
	d, first := withIncident(t, 4)
	var ended Alert
	comesBack := func(number int, after time.Duration, changes ...jobChange) Alert {
		ended = theOne(t, Incident, d.CloseIncidents("prod", nil, &d.ledger, d.now.Add(time.Minute)))
		d.wait(after)
		return theOne(t, Incident, d.seeAmong(d.stalledJob(number, changes...), stalledPeers(4, changes...)))
	}
	wantEqual(t, "the second", comesBack(2, 4*time.Hour-time.Second).Follows, first.Key)
	wantEqual(t, "the third", comesBack(3, time.Hour).Follows, first.Key)
	wantEqual(t, "the second's end", ended.Follows, first.Key)
	wantEqual(t, "four hours on", comesBack(4, 4*time.Hour).Follows, "")
	wantEqual(t, "in another queue", comesBack(5, time.Hour, inQueue("root.ml"), ofUser("nobody")).Follows, "")
	wantEqual(t, "after one that nobody heard", comesBack(6, time.Hour, inQueue("root.ml")).Follows, "")
}

func TestALateOwnersCopyBeginsItsOwnThread(t *testing.T) {
	d, first := withIncident(t, 4)
	d.wait(time.Hour)
	d.CloseIncidents("prod", nil, &d.ledger, d.now)
	wantEqual(t, "the incident", theOne(t, Incident, d.seeAmong(d.stalledJob(2), stalledPeers(4))).Follows, first.Key)
	wantEqual(t, "the copy", theOne(t, Incident, d.see(d.stalledJob(3, ofUser("bob")))).Follows, "")
}

func TestAJobThatOutlastsItsIncidentGetsItsOwnAlert(t *testing.T) {
	d, _ := withIncident(t, 4)
	d.wait(time.Hour)
	wantEqual(t, "while the incident lasts", fates(d.see(d.stalledJob(1))), "")
	d.CloseIncidents("prod", nil, &d.ledger, d.now)
	d.wait(5*time.Minute - time.Second)
	wantEqual(t, "while it may yet recover", fates(d.see(d.stalledJob(1))), "")
	d.wait(time.Second)
	alone := d.seeAmong(d.stalledJob(1), stalledPeers(9))
	wantEqual(t, "even among new troubles", fates(alone), "stalled to U1")
	wantEqual(t, "key", alone[0].Key, "prod/job_1_0001/stalled/1-100/alone")
	wantEqual(t, "a second time", fates(d.see(d.stalledJob(1))), "")
	wantEqual(t, "notes while it stays stalled", d.followUp(d.stalledJob(1)), nil)
}

func TestASlowRunInAnIncidentIsNotToldAfterwards(t *testing.T) {
	d := newDesk(t)
	theOne(t, Incident, d.seeAmong(d.slowJob(1), stalledPeers(4)))
	d.CloseIncidents("prod", nil, &d.ledger, noon.Add(time.Minute))
	d.wait(time.Hour)
	wantEqual(t, "afterwards", fates(d.see(d.slowJob(1))), "")
}

func TestAJobThatStalledLongAgoIsNoNewTroubleForBeingSlow(t *testing.T) {
	d := newDesk(t)
	o := Observation{Job: d.running(1, 2*time.Hour), History: d.daily(20, 10*time.Minute)}
	crowd := d.crowdOf(Observation{Job: o.Job, Progress: d.quietFor(time.Hour)}, stalledPeers(4))
	wantEqual(t, "fate", fates(d.see(o, crowd...)), "slow to U1")
}

func TestAClockThatWentBackKeepsNoJobInAnIncidentThatIsOver(t *testing.T) {
	d := newDesk(t)
	d.Settings.Alerts.AdminChannel = "CADMINS"
	theOne(t, Incident, d.see(d.waitingJob(1, withActiveNodes(0))))
	d.CloseIncidents("prod", nil, &d.ledger, noon.Add(day))
	wantEqual(t, "fate", fates(d.see(d.waitingJob(1, withActiveNodes(0)))), "stalled to U1 CADMINS")
}
