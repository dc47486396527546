package alert

import (
	"slices"
	"testing"
)

// bystander is a healthy job of user bob, and what it takes of the cluster.
type bystander struct {
	queue      string // root.etl, if empty
	mebibytes  int64
	operations float64
	writes     float64
}

// bystanders returns jobs that are numbered from 201.
func (d *desk) bystanders(all []bystander) Crowd {
	var crowd Crowd
	for i, b := range all {
		member := Member{Job: d.running(201+i, 0, named("big"), ofUser("bob"), holdingMiB(b.mebibytes))}
		if b.queue != "" {
			member.Job.Queue = b.queue
		}
		member.Progress.OperationRate = b.operations
		member.Progress.WriteRate = b.writes
		crowd = append(crowd, member)
	}
	return crowd
}

func TestWhichJobIsBlamedForAnIncident(t *testing.T) {
	d := newDesk(t)
	stalls := d.crowdOf(d.stalledJob(1), stalledPeers(4))
	waits := d.crowdOf(d.waitingJob(1), waitingPeers(1))
	flood := []bystander{{mebibytes: 1024, operations: 9000}}
	cases := []struct {
		name     string
		troubled Crowd
		others   []bystander
		want     string
	}{
		{name: "nobody else", troubled: stalls},
		{
			name:     "operations come before writes and memory",
			troubled: stalls,
			others:   []bystander{{mebibytes: 9000, writes: 9e9}, {operations: 1000}},
			want:     "(job_1_0202, user bob) makes 1,000 HDFS operations a second, 100% of the total in root.etl.",
		},
		{
			name:     "writes come before memory",
			troubled: stalls,
			others:   []bystander{{mebibytes: 9000, operations: 999}, {writes: 1e9}},
			want:     "(job_1_0202, user bob) writes 1 GB a second, 100% of the total in root.etl.",
		},
		{name: "too little to hurt", troubled: stalls, others: []bystander{{operations: 999, writes: 0.99e9}}},
		{
			name:     "a third of the memory",
			troubled: stalls,
			others:   []bystander{{mebibytes: 1024}, {mebibytes: 1024}, {mebibytes: 1024}},
			want:     "(job_1_0201, user bob) holds 1 GiB, 33% of the total in root.etl.",
		},
		{
			name:     "less than a third",
			troubled: stalls,
			others:   []bystander{{mebibytes: 1024}, {mebibytes: 1024}, {mebibytes: 1024}, {mebibytes: 1}},
		},
		{
			name:     "only memory fills a queue, and only its own jobs'",
			troubled: waits,
			others:   []bystander{{operations: 9000}, {mebibytes: 1024}, {queue: "root.ml", mebibytes: 9000}},
			want:     "(job_1_0202, user bob) holds 1 GiB, 100% of the total in root.etl.",
		},
		{
			name:     "an empty queue is crowded out by others",
			troubled: waits,
			others:   []bystander{{queue: "root.ml", mebibytes: 1024}},
			want:     "(job_1_0201, user bob) holds 1 GiB, 100% of the total in the cluster.",
		},
		{
			name:     "stalled jobs are victims, and count in the total",
			troubled: d.crowdOf(d.stalledJob(1, holdingMiB(9000)), stalledPeers(4)),
			others:   []bystander{{mebibytes: 1024}},
		},
		{name: "so are those that wait", troubled: d.crowdOf(d.waitingJob(1), waitingPeers(1, holdingMiB(9000)))},
		{
			name: "a job that hangs can fill a queue",
			troubled: d.crowdOf(
				d.waitingJob(1),
				waitingPeers(1),
				stalledPeers(1, named("big"), ofUser("bob"), holdingMiB(1024)),
			),
			want: "(job_1_0102, user bob) holds 1 GiB, 100% of the total in root.etl. It has made no progress for 15m.",
		},
		{name: "a bad node", troubled: d.crowdOf(d.stalledJob(1, stuckOn("n")), peersStuckOn("n", 2)), others: flood},
		{name: "no healthy node", troubled: d.crowdOf(d.waitingJob(1, withActiveNodes(0))), others: flood},
	}
	for _, c := range cases {
		d := newDesk(t)
		d.Settings.Owners.Users["bob"] = "U2"
		first := Observation{Job: c.troubled[0].Job, Progress: c.troubled[0].Progress}
		incident := theOne(t, Incident, d.see(first, slices.Concat(c.troubled, d.bystanders(c.others))...))
		if c.want == "" {
			wantEqual(t, c.name, incident.Job.String(), "")
			continue
		}
		wantEqual(t, c.name, incident.Details[0], "Likely cause: big "+c.want)
		wantEqual(t, c.name, incident.Job.String(), incident.JobID)
		wantEqual(t, c.name, incident.User, "bob")
		wantEqual(t, c.name, incident.Owners, []Recipient{"U2"})
	}
}

func TestAJobThatWaitsAloneIsToldWhoFillsItsQueue(t *testing.T) {
	d := newDesk(t)
	crowd := d.bystanders([]bystander{{mebibytes: 1024}})
	wantEqual(t, "waiting", theOne(t, Stalled, d.see(d.waitingJob(1), crowd...)).Details, []string{
		"Waiting to start for 20m.",
		"Likely cause: big (job_1_0201, user bob) holds 1 GiB, 100% of the total in root.etl.",
	})
	hung := theOne(t, Stalled, d.see(d.stalledJob(2, stuckOn("node7")), crowd...))
	wantEqual(t, "hung", hung.Details, []string{
		"Nothing read or written for 15m. The task to look at is task_1_0002_m_000000 on node7.",
	})
}
