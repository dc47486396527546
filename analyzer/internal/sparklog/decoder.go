package sparklog

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/go-faster/jx"

	"github.com/hjob-project/hjob/analyzer"
)

const (
	maxNameBytes  = 4 << 10
	maxErrorBytes = 64 << 10
	// maxListLength bounds each list and map of one event.
	maxListLength = 20_000
	maxInterned   = 50_000
)

var errNotEvent = errors.New("not an event")

// decoder turns lines into events. Keys may come in any order, and a value of an unexpected type counts as absent.
type decoder struct {
	json  *jx.Decoder
	held  jx.Decoder // used again for each line that is held whole
	event event
	named bool // the event's name has been read

	shortened []byte
	scratch   []byte
	interned  map[string]string
}

func (d *decoder) decode(l line) (*event, error) {
	d.event = event{
		job:   none,
		query: none,
		stage: stageInfo{stageKey: stageKey{id: none}},
		task:  taskInfo{id: none, partition: none},
	}
	d.named = false
	if l.rest != nil {
		whole := io.MultiReader(bytes.NewReader(l.held), l.rest)
		d.json = jx.Decode(&clipper{source: whole}, bufferBytes)
		return d.decodeObject()
	}

	d.event.text = l.held
	text := l.held
	// Spark writes an event's name first, which saves decoding most of the bytes.
	if rest, isAsWritten := bytes.CutPrefix(text, []byte(`{"Event":"`)); isAsWritten {
		name, _, _ := bytes.Cut(rest, []byte(`"`))
		d.name(name)
		switch {
		case d.event.kind == otherEvent && bytes.HasSuffix(text, []byte("}")):
			return &d.event, nil
		case d.event.kind == taskEnd:
			text = d.withoutAccumulables(text)
		}
	}
	d.held.ResetBytes(text)
	d.json = &d.held
	return d.decodeObject()
}

func (d *decoder) decodeObject() (*event, error) {
	if err := d.object(d.eventField); err != nil {
		return nil, err
	}
	hasSecondEvent := d.json.Next() == jx.Object
	if !d.named || hasSecondEvent {
		return nil, errNotEvent
	}
	return &d.event, nil
}

// withoutAccumulables empties the list that is most of a task's end, and that repeats its metrics. It does so only
// where the keys on both sides are in Spark's order. No mark can be inside a string, whose quotes have backslashes.
func (d *decoder) withoutAccumulables(text []byte) []byte {
	const opening = `Killed":false,"Accumulables":[`
	const closing = `]},"Task `
	_, list, hasList := bytes.Cut(text, []byte(opening))
	length := bytes.Index(list, []byte(closing))
	if !hasList || length < 0 {
		return text
	}
	nextKey := list[length+len(closing):]
	if !bytes.HasPrefix(nextKey, []byte("Metrics")) && !bytes.HasPrefix(nextKey, []byte("Executor Metrics")) {
		return text
	}
	d.shortened = append(d.shortened[:0], text[:len(text)-len(list)]...)
	d.shortened = appendWithoutPushMetrics(d.shortened, list[length:])
	return d.shortened
}

// appendWithoutPushMetrics empties a flat object of figures that hjob does not use, and that every task has from 3.4.
func appendWithoutPushMetrics(to, text []byte) []byte {
	const opening = `Push Based Shuffle":{` // a search from the first quote would be slow
	before, rest, found := bytes.Cut(text, []byte(opening))
	length := bytes.IndexAny(rest, "{}")
	if !found || length < 0 || rest[length] != '}' {
		return append(to, text...)
	}
	to = append(to, text[:len(before)+len(opening)]...)
	return append(to, rest[length:]...)
}

var className = regexp.MustCompile(`^[\w.$]{1,120}$`)

func (d *decoder) name(name []byte) {
	if d.named {
		return
	}
	d.named = true
	kind, known := eventKinds[string(name)]
	d.event.kind = kind
	if known || bytes.HasPrefix(name, []byte("SparkListener")) || bytes.HasPrefix(name, []byte("org.apache.spark.")) {
		return
	}
	d.event.foreignName = "one with an odd name"
	if className.Match(name) {
		d.event.foreignName = d.intern(name)
	}
}

func (d *decoder) skip() error { return d.json.Skip() }

// object calls field for each key. A key lasts only until its value is read.
func (d *decoder) object(field func(key []byte) error) error {
	if d.json.Next() != jx.Object {
		return d.skip()
	}
	return d.json.ObjBytes(func(_ *jx.Decoder, key []byte) error { return field(key) })
}

// only reads one key's value of an object.
func (d *decoder) only(wanted string, value func() error) error {
	return d.object(func(key []byte) error {
		if string(key) == wanted {
			return value()
		}
		return d.skip()
	})
}

func (d *decoder) list(element func() error) error {
	if d.json.Next() != jx.Array {
		return d.skip()
	}
	count := 0
	return d.json.Arr(func(*jx.Decoder) error {
		count++
		if count > maxListLength {
			return d.skip()
		}
		return element()
	})
}

func (d *decoder) numbers(into *[]int64) error {
	return d.list(func() error {
		*into = append(*into, none)
		return d.number(&(*into)[len(*into)-1])
	})
}

func (d *decoder) number(into *int64) (err error) {
	if d.json.Next() != jx.Number {
		return d.skip()
	}
	*into, err = d.json.Int64()
	return err
}

// sum adds a measurement to a total. One that no task can have measured is left out.
func (d *decoder) sum(total *int64) error {
	const largest = 1 << 53 // 8 PiB, or 104 days in nanoseconds
	var value int64
	err := d.number(&value)
	if value > 0 && value < largest {
		*total += value
	}
	return err
}

func (d *decoder) millis(into *analyzer.Millis) error {
	var value int64
	err := d.number(&value)
	*into = analyzer.MillisOf(analyzer.Millis(value).Time())
	return err
}

// flag sets into if the value is true.
func (d *decoder) flag(into *bool) error {
	if d.json.Next() != jx.Bool {
		return d.skip()
	}
	value, err := d.json.Bool()
	*into = *into || value
	return err
}

// bytes reads a string, which lasts until the next is read.
func (d *decoder) bytes() (text []byte, err error) {
	if d.json.Next() != jx.String {
		return nil, d.skip()
	}
	d.scratch, err = d.json.StrAppend(d.scratch[:0])
	return d.scratch, err
}

func (d *decoder) text(into *string, limit int) error {
	text, err := d.bytes()
	*into = shorten(text, limit)
	return err
}

// word reads a short string that many events repeat, such as a host.
func (d *decoder) word(into *string) error {
	const maxWordBytes = 255
	text, err := d.bytes()
	*into = d.intern(text[:min(len(text), maxWordBytes)])
	return err
}

func (d *decoder) intern(text []byte) string {
	if word, known := d.interned[string(text)]; known {
		return word
	}
	if d.interned == nil || len(d.interned) >= maxInterned {
		d.interned = map[string]string{}
	}
	word := strings.ToValidUTF8(string(text), "\ufffd")
	d.interned[word] = word
	return word
}

// shorten keeps both ends of a long text, since an error's cause may be at either. It cuts at the end of a line
// or else of a word, so that no secret is parted from its label or left in half.
func shorten(text []byte, limit int) string {
	if len(text) <= limit {
		return strings.ToValidUTF8(string(text), "\ufffd")
	}
	head := text[:limit/2]
	head = head[:max(bytes.LastIndexAny(head, "\n "), 0)]
	_, tail, _ := bytes.Cut(text[len(text)-limit/2:], []byte("\n"))
	return strings.ToValidUTF8(string(head)+"\n"+string(tail), "\ufffd")
}
