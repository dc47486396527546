package commands

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer/explain"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/commands/internal/charts"
	"github.com/hjob-project/hjob/commands/internal/words"
	"github.com/hjob-project/hjob/commands/reply"
)

type queuesData struct {
	Queues     []queueData `json:"queues"`
	TimeZone   string      `json:"time_zone"`
	BetterHour string      `json:"better_hour,omitempty"`
	Gaps       []string    `json:"gaps,omitempty"`
}

type queueData struct {
	Cluster string   `json:"cluster"`
	Name    string   `json:"name"`
	Load    *float64 `json:"load,omitempty"`
	Used    *int64   `json:"used_bytes,omitempty"`
	Limit   *int64   `json:"limit_bytes,omitempty"`
	Running *int     `json:"running,omitempty"`
	Waiting *int     `json:"waiting,omitempty"`
	// ByHour is from Monday 00:00 in time_zone, with null where nothing was sampled.
	ByHour []*float64 `json:"load_by_hour_of_week,omitempty"`
}

const mebibyte = 1 << 20

func (l queueList) data(zone *time.Location) queuesData {
	data := queuesData{TimeZone: zone.String(), BetterHour: l.betterHour, Gaps: l.gaps}
	if l.job != nil {
		data.Queues = []queueData{} // the job's queue may be gone
	}
	for _, q := range l.queues {
		entry := queueData{Cluster: q.cluster, Name: q.Name, ByHour: loadsByHour(q.week)}
		if q.answered {
			entry.Load = new(q.Load())
			entry.Used = new(q.UsedMiB * mebibyte)
			entry.Limit = new(q.LimitMiB * mebibyte)
			entry.Running = new(q.Running)
			entry.Waiting = new(q.Waiting)
		}
		data.Queues = append(data.Queues, entry)
	}
	return data
}

func loadsByHour(week *explain.Week) []*float64 {
	if week.Covered == 0 {
		return nil
	}
	loads := make([]*float64, 7*24)
	for i := range loads {
		if load, known := week.Load(charts.Weekday(i/24), i%24); known {
			loads[i] = &load
		}
	}
	return loads
}

func queuesReply(c *call, list queueList) reply.Reply {
	var r reply.Reply
	r.Add(reply.Headline, list.headline())
	table := r.AddColumns([]reply.Column{
		{Title: "Queue"},
		{Title: "Now", SelfEvident: true},
		{Title: "Jobs", SelfEvident: true},
		{Title: "busiest"},
		{Title: "quietest"},
	})
	comparesHours := false
	for _, q := range list.queues {
		name := words.Optional(len(c.Clusters) > 1, q.cluster+" ") + q.Name
		jobs := words.Optional(q.answered, fmt.Sprintf("%d running, %d waiting", q.Running, q.Waiting))
		busiest, quietest := extremes(q.week)
		table.Row(name, q.describeLoad(), jobs, busiest, quietest)
		comparesHours = comparesHours || busiest != ""
	}
	if len(list.queues) == 1 {
		only := list.queues[0]
		r.AddChart(charts.Week(only.Name, only.week, c.clock.Zone))
	}
	if comparesHours {
		tip := words.Optional(len(list.queues) > 1, c.hint(" hjob queues QUEUE charts one queue's week."))
		r.Addf(reply.Note, "Hours are in %s, over the last four weeks.%s", c.clock.Zone, tip)
	} else {
		r.Add(reply.Note, "There is too little data to compare hours: hjob serve needs to have watched for three days.")
	}
	r.Add(reply.Note, strings.Join(list.gaps, " "))
	return r
}

func (l queueList) headline() string {
	if l.job != nil {
		return fmt.Sprintf("%s: %s.", words.Title(l.job), l.betterHour)
	}
	if len(l.queues) == 0 || !l.queues[0].answered {
		return "The queues' load right now is not known."
	}
	fullest := l.queues[0]
	rank := words.Optional(len(l.queues) > 1, ", the busiest queue,")
	return fmt.Sprintf("%s%s is %s full.", fullest.Name, rank, units.Percent(fullest.Load()))
}

func (q queue) describeLoad() string {
	switch {
	case !q.answered:
		return ""
	case q.LimitMiB <= 0:
		return "no room: other queues hold it all"
	}
	used := units.Memory(q.UsedMiB * mebibyte)
	limit := units.Memory(q.LimitMiB * mebibyte)
	return fmt.Sprintf("%s, %s of %s", units.Percent(q.Load()), used, limit)
}

// extremes words a queue's busiest and quietest hours of the day. They are empty if no hour has enough samples.
func extremes(week *explain.Week) (busiest, quietest string) {
	most := math.Inf(-1)
	least := math.Inf(1)
	for hour := range 24 {
		load, known := week.Daily(hour, 1)
		if !known {
			continue
		}
		described := fmt.Sprintf("%02d:00 (%s)", hour, units.Percent(load))
		if load > most {
			most = load
			busiest = described
		}
		if load < least {
			least = load
			quietest = described
		}
	}
	return busiest, quietest
}
