package explain

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hjob-project/hjob/analyzer"
)

// Category is a kind of job, and what it is expected to use: a [[category]] table.
type Category struct {
	Name   string   `toml:"name"`
	Names  []string `toml:"names"`
	Queues []string `toml:"queues"`
	Users  []string `toml:"users"`
	// The lowest and highest share of what it reserves that it should use.
	CPU    []float64 `toml:"cpu"`
	Memory []float64 `toml:"memory"`
}

// Check reports what is wrong with a category.
func (c Category) Check() error {
	const badBounds = "category %s: %s must be the lowest and highest share of what is reserved, such as [0.3, 0.9]"
	switch {
	case c.Name == "":
		return errors.New("a category needs a name")
	case c.CPU != nil && !areBounds(c.CPU):
		return fmt.Errorf(badBounds, c.Name, "cpu")
	case c.Memory != nil && !areBounds(c.Memory):
		return fmt.Errorf(badBounds, c.Name, "memory")
	}
	return nil
}

// areBounds allows a highest share over 1: YARN seldom holds a task to its cores.
func areBounds(shares []float64) bool {
	if len(shares) != 2 {
		return false
	}
	lowest := shares[0]
	highest := shares[1]
	return lowest >= 0 && lowest <= 1 && lowest <= highest
}

// Categorize returns the job's hjob.category, or else the first category with a name, queue or user that fits.
func Categorize(job *analyzer.Job, categories []Category) string {
	if job.Labels.Category != "" {
		return job.Labels.Category
	}
	for _, c := range categories {
		if c.fits(job) {
			return c.Name
		}
	}
	return "uncategorized"
}

func (c Category) fits(job *analyzer.Job) bool {
	ranBy := func(glob string) bool { return analyzer.Glob(glob, job.User) }
	return slices.ContainsFunc(c.Names, job.Named) ||
		slices.ContainsFunc(c.Queues, job.InQueue) ||
		slices.ContainsFunc(c.Users, ranBy)
}

// Outside returns how a usage misses the category's expectation, such as "memory under 40%".
// Its second result is by how much, in hours, which ranks the jobs that are responsible.
func (c Category) Outside(u Usage) (ways []string, hours float64) {
	cpu, memory, known := u.Shares()
	if !known {
		return nil, 0
	}
	if way, by := miss(cpu, c.CPU); by > 0 {
		ways = append(ways, "CPU "+way)
		hours += by * u.ReservedByTasks.CoreHours()
	}
	if way, by := miss(memory, c.Memory); by > 0 {
		ways = append(ways, "memory "+way)
		hours += by * u.ReservedByTasks.GiBHours()
	}
	return ways, hours
}

// miss says how a share lies outside its bounds, and by how much. That is 0 when it is inside, or there are none.
func miss(share float64, bounds []float64) (way string, by float64) {
	if bounds == nil {
		return "", 0
	}
	lowest := bounds[0]
	highest := bounds[1]
	switch {
	case share < lowest:
		return fmt.Sprintf("under %.0f%%", 100*lowest), lowest - share
	case share > highest:
		return fmt.Sprintf("over %.0f%%", 100*highest), share - highest
	}
	return "", 0
}
