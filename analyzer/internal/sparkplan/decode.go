package sparkplan

import (
	"bytes"
	"errors"
	"strconv"

	"github.com/go-faster/jx"
)

var errTooLarge = errors.New("the plan has too many nodes")

// field calls read for the value of one key of the object that d is at.
func field(d *jx.Decoder, wanted string, read func(*jx.Decoder) error) error {
	return d.ObjBytes(func(d *jx.Decoder, key []byte) error {
		if string(key) == wanted {
			return read(d)
		}
		return d.Skip()
	})
}

// planDecoder reads one plan, of at most mostNodes.
type planDecoder struct{ nodes int }

func (p *planDecoder) event(event []byte) (plan *node, err error) {
	err = field(jx.DecodeBytes(event), "sparkPlanInfo", func(d *jx.Decoder) (err error) {
		plan, err = p.node(d)
		return err
	})
	return plan, err
}

func (p *planDecoder) node(d *jx.Decoder) (*node, error) {
	p.nodes++
	if p.nodes > mostNodes {
		return nil, errTooLarge
	}
	n := &node{}
	var name string
	var line jx.Raw
	err := d.ObjBytes(func(d *jx.Decoder, key []byte) (err error) {
		switch string(key) {
		case "nodeName":
			name, err = d.Str()
		case "simpleString":
			line, err = d.Raw()
		case "children":
			err = d.Arr(func(d *jx.Decoder) error {
				child, err := p.node(d)
				n.children = append(n.children, child)
				return err
			})
		case "metrics":
			err = d.Arr(n.decodeMetric)
		default:
			err = d.Skip()
		}
		return err
	})
	n.describe(name, line)
	return n, err
}

func (n *node) decodeMetric(d *jx.Decoder) error {
	var found metric
	known := false
	err := d.ObjBytes(func(d *jx.Decoder, key []byte) (err error) {
		switch string(key) {
		case "name":
			found.figure, known, err = decodeFigure(d)
		case "accumulatorId":
			found.accumulator, err = d.Int64()
		default:
			err = d.Skip()
		}
		return err
	})
	if known && len(n.metrics) < len(figureNamed) {
		n.metrics = append(n.metrics, found)
	}
	return err
}

func decodeFigure(d *jx.Decoder) (found figure, known bool, err error) {
	if d.Next() != jx.String {
		return 0, false, d.Skip()
	}
	name, err := d.StrBytes()
	found, known = figureOf(name)
	return found, known, err
}

// decodeDriverValues reads pairs of an accumulator's id and its total.
func decodeDriverValues(event []byte, found func(id, total int64)) error {
	pair := func(d *jx.Decoder) error {
		numbers := make([]int64, 0, 2)
		err := d.Arr(func(d *jx.Decoder) error {
			number, err := d.Int64()
			// Only the last two are kept, however long a damaged list is.
			numbers = append(numbers[max(len(numbers)-1, 0):], number)
			return err
		})
		if err == nil && len(numbers) == 2 {
			found(numbers[0], numbers[1])
		}
		return err
	}
	return field(jx.DecodeBytes(event), "accumUpdates", func(d *jx.Decoder) error { return d.Arr(pair) })
}

// decodeStageValues reads the accumulators that a stage added to. They are known by their names, so there is no
// need for the events in which an adaptive query lists its further metrics.
func decodeStageValues(event []byte, found func(id, total int64)) error {
	accumulable := func(d *jx.Decoder) error {
		var id int64
		var value jx.Raw
		known := false
		err := d.ObjBytes(func(d *jx.Decoder, key []byte) (err error) {
			switch string(key) {
			case "ID":
				id, err = d.Int64()
			case "Name":
				_, known, err = decodeFigure(d)
			case "Value":
				value, err = d.Raw()
			default:
				err = d.Skip()
			}
			return err
		})
		if !known {
			return err
		}
		if total, notNumber := strconv.ParseInt(unquoted(value), 10, 64); notNumber == nil {
			found(id, total)
		}
		return err
	}
	return field(jx.DecodeBytes(event), "Stage Info", func(d *jx.Decoder) error {
		return field(d, "Accumulables", func(d *jx.Decoder) error { return d.Arr(accumulable) })
	})
}

// unquoted drops the quotes of a value, and leaves its escapes.
func unquoted(value jx.Raw) string { return string(bytes.Trim(value, `" `)) }
