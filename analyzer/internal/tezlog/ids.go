package tezlog

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
)

// ref is the numbers in one of Tez's ids, as far as it has them.
type ref struct {
	job     analyzer.JobID
	vertex  int32
	task    int32
	attempt int32
}

// parseRef reads an id that is a prefix and then exactly count numbers, as in vertex_1474923662669_0001_1_02.
func parseRef(id, prefix string, count int) (ref, bool) {
	rest, hasPrefix := strings.CutPrefix(id, prefix)
	if !hasPrefix || strings.Count(rest, "_") != count-1 {
		return ref{}, false
	}
	var numbers [6]int64
	bits := 63 // the first is a time, and must fit an int64
	for i := range count {
		var digits string
		digits, rest, _ = strings.Cut(rest, "_")
		number, err := strconv.ParseUint(digits, 10, bits)
		if err != nil {
			return ref{}, false
		}
		numbers[i] = int64(number)
		bits = 31 // the others must fit an int32
	}
	parsed := ref{
		job:     analyzer.JobID{Epoch: numbers[0], Number: int(numbers[1]), DAG: int(numbers[2])},
		vertex:  int32(numbers[3]),
		task:    int32(numbers[4]),
		attempt: int32(numbers[5]),
	}
	lacksDAG := count > 2 && parsed.job.DAG == 0
	return parsed, !lacksDAG && !parsed.job.Session().IsZero()
}

func parseApplication(id string) (ref, bool) {
	return parseRef(strings.TrimPrefix(id, "tez_"), "application_", 2)
}
func parseDAG(id string) (ref, bool)     { return parseRef(id, "dag_", 3) }
func parseVertex(id string) (ref, bool)  { return parseRef(id, "vertex_", 4) }
func parseTask(id string) (ref, bool)    { return parseRef(id, "task_", 5) }
func parseAttempt(id string) (ref, bool) { return parseRef(id, "attempt_", 6) }

func dagNumbers(dag analyzer.JobID) string { return strings.TrimPrefix(dag.String(), "dag_") }

func vertexID(dag analyzer.JobID, vertex int32) string {
	return fmt.Sprintf("vertex_%s_%02d", dagNumbers(dag), vertex)
}

func taskID(dag analyzer.JobID, vertex, task int32) string {
	return fmt.Sprintf("task_%s_%02d_%06d", dagNumbers(dag), vertex, task)
}

func attemptID(dag analyzer.JobID, vertex int32, key attemptKey) string {
	return fmt.Sprintf("attempt_%s_%02d_%06d_%d", dagNumbers(dag), vertex, key.task, key.number)
}
