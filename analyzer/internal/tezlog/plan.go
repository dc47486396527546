package tezlog

import (
	"cmp"
	"strings"

	"github.com/go-faster/jx"

	"github.com/hjob-project/hjob/analyzer"
)

// plan is a DAG as it was submitted.
type plan struct {
	name        string
	callerID    string
	callerType  string
	context     string // "HIVE" or "PIG", in any case
	description string // Hive's query, or Pig's script
	vertices    map[string]plannedVertex
	edges       []edge
	// properties are the DAG's settings, which a plan has only with tez.runtime.convert.user-payload.to.history-text,
	// or before Tez 0.6.
	properties analyzer.Properties
}

type plannedVertex struct {
	processor    string
	readsInput   bool
	writesOutput bool
}

type edge struct {
	from, to string // vertices' names
	movement string
	sorted   bool
}

func (e *entity) readPlan(d *jx.Decoder) error {
	p := &plan{vertices: map[string]plannedVertex{}}
	e.plan = p
	return fields(d, func(key string) error {
		switch key {
		case "dagName":
			return readName(d, &p.name)
		case "dagContext":
			return p.readContext(d)
		case "dagInfo":
			text, err := scalar(d)
			// It is free text, and JSON only by Hive's and Pig's custom.
			_ = p.readContext(jx.DecodeBytes(text))
			return err
		case "vertices":
			return items(d, func() error { return p.readVertex(d) })
		case "edges":
			return items(d, func() error { return p.readEdge(d) })
		}
		return d.Skip()
	})
}

func (p *plan) readContext(d *jx.Decoder) error {
	return fields(d, func(key string) error {
		text, err := scalar(d)
		switch key {
		case "callerId":
			p.callerID = shortText(text)
		case "callerType":
			p.callerType = shortText(text)
		case "context":
			p.context = shortText(text)
		case "description":
			p.description = cmp.Or(p.description, string(text))
		}
		return err
	})
}

func (p *plan) readVertex(d *jx.Decoder) error {
	if len(p.vertices) >= maxVertices {
		return errTooMany
	}
	var name string
	var v plannedVertex
	err := fields(d, func(key string) error {
		switch key {
		case "vertexName":
			return readName(d, &name)
		case "processorClass":
			return readName(d, &v.processor)
		case "additionalInputs":
			return items(d, func() error {
				v.readsInput = true
				return p.readInput(d)
			})
		case "additionalOutputs":
			v.writesOutput = true
		}
		return d.Skip()
	})
	p.vertices[name] = v
	return err
}

// readInput takes the DAG's settings from the first input that has them.
func (p *plan) readInput(d *jx.Decoder) error {
	if len(p.properties) > 0 {
		return d.Skip()
	}
	var text string
	if err := readOne(d, "userPayloadAsText", &text); err != nil {
		return err
	}
	var payload entity
	inner := jx.DecodeStr(text)
	err := fields(inner, func(key string) error {
		if key != "config" {
			return inner.Skip()
		}
		return payload.readProperties(inner)
	})
	// An input may describe itself in any words.
	if err == nil {
		p.properties = payload.properties
	}
	return nil
}

func (p *plan) readEdge(d *jx.Decoder) error {
	if len(p.edges) >= maxVertices {
		return errTooMany
	}
	var read edge
	var class string
	err := fields(d, func(key string) error {
		switch key {
		case "inputVertexName":
			return readName(d, &read.from)
		case "outputVertexName":
			return readName(d, &read.to)
		case "dataMovementType":
			return readName(d, &read.movement)
		case "edgeSourceClass":
			return readName(d, &class)
		}
		return d.Skip()
	})
	read.sorted = !strings.Contains(class, ".Unordered")
	p.edges = append(p.edges, read)
	return err
}

// size is about how many bytes the plan holds.
func (p *plan) size() int64 {
	const bytesEach = 200
	return int64(len(p.description)+bytesEach*(len(p.vertices)+len(p.edges))) + sizeOf(p.properties)
}

func sizeOf(properties analyzer.Properties) int64 {
	const overhead = 48 // about the bytes that a map's entry takes, beside its text
	var size int64
	for key, value := range properties {
		size += int64(len(key) + len(value) + overhead)
	}
	return size
}
