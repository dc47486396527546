package reply

import "time"

// Chart is the data for one picture. Exactly one of Runs, Tasks, Week and Weeks is set.
type Chart struct {
	Title string
	Alt   string // says in words what the picture shows

	Runs      []Run         `json:",omitempty"` // oldest first
	Low, High time.Duration `json:",omitempty"` // the usual band

	Tasks []Task `json:",omitempty"` // stage by stage, in order of start
	// These name the tasks that read the job's input, and those that read other tasks' output.
	// Empty, they are "maps" and "reducers".
	InputTasks, ShuffleTasks string `json:",omitempty"`

	Week *[7][24]float64 `json:",omitempty"` // load from 0 to 1 from Monday; negative where unknown

	Weeks []WeekOfUse `json:",omitempty"` // oldest first, with none left out
}

// WeekOfUse is a bar in a chart of what was reserved. The use of what is neither Used nor Wasted is unknown.
type WeekOfUse struct {
	End                    time.Time
	Reserved, Used, Wasted float64
	Partial                bool // the figures are of fewer than seven days
}

// Run is a point in a chart of durations.
type Run struct {
	At             time.Time
	Duration       time.Duration
	Failed, Marked bool
}

// Task is a bar in a timeline, timed from the job's start.
type Task struct {
	Start, End time.Duration
	Reduce     bool // it reads other tasks' output
	Marked     bool
}

// AddChart appends a chart, unless it is nil.
func (r *Reply) AddChart(chart *Chart) {
	if chart != nil {
		r.Blocks = append(r.Blocks, Block{Kind: Picture, Chart: chart})
	}
}

// Chart returns the reply's chart, or nil.
func (r *Reply) Chart() *Chart {
	for _, block := range r.Blocks {
		if block.Chart != nil {
			return block.Chart
		}
	}
	return nil
}
