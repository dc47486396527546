package main

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"io/fs"
	"log"
	"maps"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/bot/e2e/cluster"
)

const sparkComment = `Replies of a real one-node Apache Hadoop and Spark History Server about a test job, ` +
	`saved by "make record".
The event log is unzipped, and cut to the events, fields and settings that hjob reads and that hold no path.`

const sparkPreset = "skew"

var sparkSettings = []string{
	"spark.app.name=orders_by_customer",
	"spark.misbehave.rows=2000000",
	"spark.misbehave.reduce.micros=100",
	"spark.executor.instances=2",
	"spark.executor.cores=2",
}

func runSparkJob(ctx context.Context, hadoop *cluster.Cluster) ([]string, error) {
	client, err := hadoop.Spark(ctx, sparkPreset, sparkSettings...)
	if err != nil {
		return nil, err
	}
	job, err := cluster.Submit(client)
	if err != nil {
		return nil, err
	}
	job.Wait()
	return []string{job.ID}, nil
}

var (
	unreadEvents = []string{"SparkListenerTaskStart", "SparkListenerBlockManagerAdded"}
	unreadFields = []string{
		"Classpath Entries", "Hadoop Properties", "System Properties", "Metrics Properties", "JVM Information",
		"physicalPlanDescription", "modifiedConfigs",
	}
)

// trimEventLog takes the zip that the history server sent, and returns its one log as text.
func trimEventLog(zipped []byte) []byte {
	archive, err := zip.NewReader(bytes.NewReader(zipped), int64(len(zipped)))
	if err != nil {
		log.Fatal(err)
	}
	events, err := fs.ReadFile(archive, archive.File[0].Name)
	if err != nil {
		log.Fatal(err)
	}
	var trimmed []byte
	for line := range bytes.Lines(events) {
		trimmed = append(trimmed, trimEvent(line)...)
	}
	return trimmed
}

func trimEvent(line []byte) []byte {
	var event map[string]any
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.UseNumber()
	if err := decoder.Decode(&event); err != nil {
		log.Fatal(err)
	}
	name, _ := event["Event"].(string)
	if slices.Contains(unreadEvents, name) {
		return nil
	}
	maps.DeleteFunc(event, func(field string, _ any) bool { return slices.Contains(unreadFields, field) })
	if task, ok := event["Task Info"].(map[string]any); ok {
		delete(task, "Accumulables")
	}
	for _, field := range []string{"Spark Properties", "Properties"} {
		settings, _ := event[field].(map[string]any)
		maps.DeleteFunc(settings, func(_ string, value any) bool {
			text, _ := value.(string)
			return strings.Contains(text, "/")
		})
	}
	trimmed, _ := json.Marshal(event)
	return append(trimmed, '\n')
}
