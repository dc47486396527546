package analyzer

import (
	"fmt"
	"hash/fnv"
	"regexp"
	"strings"

	"github.com/hjob-project/hjob/analyzer/profile"
)

var (
	// sqlLiteral matches strings, comments and numbers.
	sqlLiteral = regexp.MustCompile(`'[^']*'|"[^"]*"|--[^\n]*|\b\d+\b`)
	// literalList matches what is left of a list such as IN (1, 2, 3), whose length can change from run to run.
	literalList = regexp.MustCompile(`#(\s*,\s*#)+`)
)

// step tells the jobs of one script apart by what each one runs. The job's name
// will not do: people set hjob.name when that changes from run to run. Hive's are in query.go.
func (p Properties) step(tool Tool) string {
	switch tool {
	case Pig:
		aliases := p.Get("pig.alias")
		firstAlias, _, _ := strings.Cut(aliases, ",")
		return joinKnown(" ", firstAlias, fingerprint(aliases+p.Get("pig.job.feature")))
	case Streaming:
		return fingerprint(p["stream.map.streamprocessor"] + " " + p["stream.reduce.streamprocessor"])
	case Sqoop:
		tables := p["mapreduce.jdbc.input.table.name"] + p["mapreduce.jdbc.output.table.name"]
		return fingerprint(tables + withoutLiterals(p["mapreduce.jdbc.input.query"]))
	}
	if number := p.Get("cascading.flow.step.num"); number != "" {
		return "step " + number
	}
	mapper := simpleClassName(p.Get("mapreduce.job.map.class", "mapred.mapper.class"))
	reducer := simpleClassName(p.Get("mapreduce.job.reduce.class", "mapred.reducer.class"))
	return joinKnown("+", mapper, reducer)
}

func withoutLiterals(query string) string { return sqlLiteral.ReplaceAllString(query, "#") }

// simpleClassName drops a class's package. It returns nothing for a value that is not a class's name.
func simpleClassName(value string) string {
	class := keptValue(value, profile.ClassName)
	return class[strings.LastIndexByte(class, '.')+1:]
}

// fingerprint identifies code without keeping it, and ignores the parts that change with each run.
// Steps are stored, so the same code must always give the same fingerprint.
func fingerprint(code string) string {
	plain := strings.ToLower(withoutRunParts(code))
	if plain == "" {
		return ""
	}
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(plain))
	top24Bits := hash.Sum32() >> 8
	return fmt.Sprintf("#%06x", top24Bits)
}
