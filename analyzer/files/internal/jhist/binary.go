package jhist

import "encoding/binary"

// binaryDecoder reads events in Avro's binary encoding, by the schema in the file.
type binaryDecoder struct {
	root *node
	data []byte
	at   int
	err  error // the first one; after it, every read sees the end of the data
	into *event
}

func (d *binaryDecoder) decode(data []byte, into *event) (int, error) {
	*d = binaryDecoder{root: d.root, data: data, into: into}
	d.value(d.root)
	// An event of no bytes would be read for ever.
	if d.at == 0 {
		d.fail(errDamaged)
	}
	return d.at, d.err
}

func (d *binaryDecoder) fail(err error) {
	if d.err == nil {
		d.err = err
	}
	d.at = len(d.data)
}

// number reads a variable-length integer, whose lowest bit is its sign.
func (d *binaryDecoder) number() int64 {
	// Most are the lengths of short names and fit one byte, which is much quicker to read here.
	const continuationBit = 0x80
	if d.at < len(d.data) && d.data[d.at] < continuationBit {
		b := int64(d.data[d.at])
		d.at++
		return b>>1 ^ -(b & 1)
	}
	n, length := binary.Varint(d.data[d.at:])
	switch {
	case length == 0:
		d.fail(errShort)
	case length < 0:
		d.fail(errDamaged)
	default:
		d.at += length
	}
	return n
}

func (d *binaryDecoder) take(length int64) []byte {
	switch {
	case length < 0 || length > maxEventBytes:
		d.fail(errDamaged)
	case length > int64(len(d.data)-d.at):
		d.fail(errShort)
	default:
		d.at += int(length)
		return d.data[d.at-int(length) : d.at]
	}
	return nil
}

// choice reads which of so many symbols or branches follows.
func (d *binaryDecoder) choice(of int) (int64, bool) {
	i := d.number()
	if i < 0 || i >= int64(of) {
		d.fail(errDamaged)
	}
	return i, d.err == nil
}

// value stores unused fields too, in a slot that nothing reads: that is faster than asking.
func (d *binaryDecoder) value(n *node) {
	switch n.kind {
	case kindFixed:
		d.take(int64(n.size))
	case kindNumber:
		d.into.numbers[n.field] = d.number()
	case kindBoolean:
		if b := d.take(1); b != nil {
			d.into.numbers[n.field] = int64(b[0])
		}
	case kindText:
		d.into.texts[n.field] = d.take(d.number())
	case kindEnum:
		if i, ok := d.choice(len(n.symbols)); ok {
			d.into.texts[n.field] = n.symbols[i]
		}
	case kindUnion:
		if i, ok := d.choice(len(n.children)); ok {
			d.value(&n.children[i])
		}
	case kindRecord:
		for i := range n.children {
			d.value(&n.children[i])
		}
	case kindArray, kindMap:
		d.blocks(n)
	}
}

// blocks reads an array or a map: blocks of items, each after its count, until a count of zero.
func (d *binaryDecoder) blocks(n *node) {
	for items := d.number(); items != 0; items = d.number() {
		if items < 0 {
			items = -items
			d.number() // a negative count is followed by the block's size in bytes
		}
		for ; items > 0 && d.err == nil; items-- {
			start := d.at
			if n.kind == kindMap {
				d.take(d.number()) // the key
			}
			d.value(&n.children[0])
			d.into.endItem(n.field)
			// Items of no bytes would let a few bytes of damage count for ever.
			if d.at == start {
				d.fail(errDamaged)
			}
		}
	}
}
