package report

import (
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/rules"
	"github.com/hjob-project/hjob/commands/internal/jsonform"
)

// Figures is a Sum as JSON. What is unknown, or has no price, is left out.
type Figures struct {
	jsonform.Usage
	// The measured hours are the part of those reserved whose use is known.
	MeasuredGiBHours  *float64 `json:"measured_gib_hours,omitempty"`
	MeasuredCoreHours *float64 `json:"measured_core_hours,omitempty"`
	WastedGiBHours    *float64 `json:"wasted_gib_hours,omitempty"`
	WastedCoreHours   *float64 `json:"wasted_core_hours,omitempty"`
	Cost              *float64 `json:"cost,omitempty"`
	WastedCost        *float64 `json:"wasted_cost,omitempty"`
}

// GroupData is a Group as JSON.
type GroupData struct {
	Name string `json:"name,omitempty"`
	Figures
	Before      *Figures          `json:"before,omitempty"`
	WasteChange *float64          `json:"waste_change,omitempty"` // 0.25 is a quarter more
	Owners      []alert.Recipient `json:"owners,omitempty"`
	Mostly      string            `json:"most_wasteful_job,omitempty"`
	Fix         *Fix              `json:"fix,omitempty"`
	Source      *rules.Spare      `json:"source,omitempty"`
}

// WeekData is a Week as JSON.
type WeekData struct {
	Start   int64 `json:"start_ms"`
	End     int64 `json:"end_ms"`
	Partial bool  `json:"partial"`
	Figures
}

// WasteData is the JSON that usage and the report share.
type WasteData struct {
	Total        GroupData   `json:"total"`
	Currency     string      `json:"currency,omitempty"`
	PeriodBefore Held        `json:"period_before"`
	ByJob        []GroupData `json:"waste_by_job"`
	ByOwner      []GroupData `json:"waste_by_owner"`
	Weeks        []WeekData  `json:"weeks"`
}

// Data returns the totals, the rankings and the weeks as JSON.
func (u Usage) Data() WasteData {
	data := WasteData{
		Total:        u.groupData("", u.Total),
		PeriodBefore: u.Before.Held,
		ByJob:        u.GroupsData(ByJob, u.Jobs),
		ByOwner:      u.GroupsData(ByOwner, u.Owners),
		Weeks:        []WeekData{},
	}
	if u.costs.IsSet() {
		data.Currency = u.costs.Currency
	}
	for _, w := range u.Weeks {
		data.Weeks = append(data.Weeks, WeekData{
			Start:   jsonform.Instant(w.Start),
			End:     jsonform.Instant(w.End),
			Partial: w.Partial,
			Figures: u.figures(w.Sum),
		})
	}
	return data
}

// GroupsData returns some groups as JSON.
func (u Usage) GroupsData(by Grouping, groups []Group) []GroupData {
	data := make([]GroupData, len(groups))
	for i, group := range groups {
		data[i] = u.groupData(by, group)
	}
	return data
}

func (u Usage) groupData(by Grouping, g Group) GroupData {
	data := GroupData{
		Name:        g.Name,
		Figures:     u.figures(g.Sum),
		WasteChange: ifKnown(g.change(u.costs)),
		Fix:         g.Fix,
		Source:      g.Source,
	}
	if g.Before != nil {
		data.Before = new(u.figures(*g.Before))
	}
	if by.IsOfJobs() || by == ByOwner {
		data.Owners = g.Owners
	}
	if !by.IsOfJobs() {
		data.Mostly = g.Mostly
	}
	return data
}

func (u Usage) figures(s Sum) Figures {
	cost := u.costs.Of(s.Reserved)
	return Figures{
		Usage:             jsonform.UsageOf(s.Usage),
		MeasuredGiBHours:  ifKnown(s.Known.GiBHours(), s.knowsMemory()),
		MeasuredCoreHours: ifKnown(s.Known.CoreHours(), s.knowsCores()),
		WastedGiBHours:    ifKnown(s.Wasted.GiBHours(), s.knowsMemory()),
		WastedCoreHours:   ifKnown(s.Wasted.CoreHours(), s.knowsCores()),
		Cost:              ifKnown(cost, cost > 0),
		WastedCost:        ifKnown(u.costs.Of(s.Wasted), u.costs.Of(s.Known) > 0),
	}
}

func ifKnown(figure float64, known bool) *float64 {
	if !known {
		return nil
	}
	return &figure
}
