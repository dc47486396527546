package report

import (
	"slices"

	"github.com/hjob-project/hjob/analyzer/explain"
)

// Tally is usage by category, and in each category by name.
type Tally map[string]map[string]explain.Usage

// Add counts one run's usage.
func (t Tally) Add(category, name string, usage explain.Usage) {
	if t[category] == nil {
		t[category] = map[string]explain.Usage{}
	}
	t[category][name] = t[category][name].Plus(usage)
}

// Outside is a category that uses more or less of what it reserves than is expected of it.
type Outside struct {
	Category    string   `json:"category"`
	Ways        []string `json:"ways"`
	CPUShare    float64  `json:"cpu_share"`
	MemoryShare float64  `json:"memory_share"`
	Responsible []string `json:"responsible"`
}

// Outside returns the categories that miss their expectation.
func (t Tally) Outside(categories []explain.Category) []Outside {
	found := []Outside{}
	for _, category := range categories {
		var total explain.Usage
		for _, usage := range t[category.Name] {
			total = total.Plus(usage)
		}
		ways, _ := category.Outside(total)
		if len(ways) == 0 {
			continue
		}
		cpu, memory, _ := total.Shares()
		found = append(found, Outside{
			Category:    category.Name,
			Ways:        ways,
			CPUShare:    cpu,
			MemoryShare: memory,
			Responsible: t.responsible(category, ways),
		})
	}
	return found
}

// responsible returns the names that miss a category's expectation by most, in a way that the whole category does.
func (t Tally) responsible(category explain.Category, ways []string) []string {
	const mostNames = 3
	hoursOff := map[string]float64{}
	for name, usage := range t[category.Name] {
		ownWays, hours := category.Outside(usage)
		if slices.ContainsFunc(ownWays, func(way string) bool { return slices.Contains(ways, way) }) {
			hoursOff[name] = hours
		}
	}
	return firstOf(LargestFirst(hoursOff), mostNames)
}
