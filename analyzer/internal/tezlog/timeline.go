package tezlog

import (
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/go-faster/jx"

	"github.com/hjob-project/hjob/analyzer/units"
)

var (
	errLongReply = fmt.Errorf("this is over %s, the limit for a reply of the timeline server; ask it for fewer entities",
		units.Memory(MaxReplyBytes))
	errBadReply = errors.New("this reply of the timeline server is cut or damaged; fetch it again")

	opensWithEntity = regexp.MustCompile(
		`^[\x{feff}\s]*\{(?s:.*?)"entitytype"\s*:\s*"(?:TEZ_[A-Z_]+|` + hiveQueryType + `)"`)
	// Hadoop 2 writes an entity's events before its type, and a vertex can have many.
	opensWithEvents = regexp.MustCompile(`^[\x{feff}\s]*\{(?s:.*?)"timestamp"\s*:\s*\d+\s*,\s*` +
		`"eventtype"\s*:\s*"(?:DAG|VERTEX|TASK)_`)
)

// IsTimeline reports whether unpacked input that starts with head is a reply of the timeline server about Tez.
func IsTimeline(head []byte) bool {
	return !IsSimple(head) && (opensWithEntity.Match(head) || opensWithEvents.Match(head))
}

// AddEntities adds a reply of the timeline server, or several in a row: one entity, or a list. It reads the types
// TEZ_APPLICATION, TEZ_DAG_ID, TEZ_DAG_EXTRA_INFO, TEZ_VERTEX_ID, TEZ_TASK_ATTEMPT_ID and HIVE_QUERY_ID, and
// returns how many entities there were of any type.
func (h *History) AddEntities(r io.Reader) (int, error) {
	const bufferBytes = 64 << 10
	source := &watched{source: &limited{source: r, left: MaxReplyBytes, tooLarge: errLongReply}}
	reply := timelineReply{history: h, decoder: jx.Decode(source, bufferBytes)}
	err := reply.readAll()
	switch {
	case source.failure != nil:
		return reply.entities, source.failure
	case errors.Is(err, errTooMany):
		return reply.entities, errTooMany
	case err != nil:
		return reply.entities, errBadReply // the decoder's own words can quote a query
	}
	return reply.entities, nil
}

type timelineReply struct {
	history  *History
	decoder  *jx.Decoder
	entities int
}

func (t *timelineReply) readAll() error {
	if t.decoder.Next() != jx.Object {
		return errBadReply
	}
	for t.decoder.Next() == jx.Object {
		if err := t.readEntity(true); err != nil {
			return err
		}
	}
	if err := t.decoder.Skip(); !errors.Is(err, io.EOF) {
		return errBadReply
	}
	return nil
}

func (t *timelineReply) readEntity(mayBeList bool) error {
	var e entity
	err := fields(t.decoder, func(key string) error {
		if mayBeList && key == "entities" {
			return items(t.decoder, func() error { return t.readEntity(false) })
		}
		return e.field(t.decoder, key)
	})
	if err != nil || e.kind == "" {
		return err
	}
	t.entities++
	return t.history.add(&e)
}
