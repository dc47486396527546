// Package seqfile reads the values of a Hadoop SequenceFile as a stream: plain, or compressed by record or by block.
// It holds one record or block at a time, and refuses one over its caller's limit.
package seqfile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/hjob-project/hjob/analyzer/units"
)

const (
	magic     = "SEQ\x06" // the version since Hadoop 0.12
	syncBytes = 16
	// syncMark stands where a record's length would, before the bytes that the header ends with.
	syncMark = -1
)

var (
	errDamaged   = errors.New("this SequenceFile is damaged; copy it again")
	errCutHeader = errors.New("this SequenceFile ends within its header; copy it again")
)

// Is reports whether input that starts with head is a SequenceFile.
func Is(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) }

// Reader gives a file's values in order.
type Reader struct {
	source  *bufio.Reader
	limit   int64
	codec   *codec // nil for a plain file
	inBlock bool
	sync    [syncBytes]byte

	raw bytes.Buffer
	// What is left of the current block.
	lengths *bytes.Reader
	values  []byte
}

// Open reads the header. Limit is the most bytes of a record or a block, packed or not.
func Open(r io.Reader, limit int64) (*Reader, error) {
	reader := &Reader{source: bufio.NewReader(r), limit: limit, lengths: bytes.NewReader(nil)}
	err := reader.readHeader()
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, errCutHeader
	}
	return reader, err
}

func (r *Reader) readHeader() error {
	start, err := r.take(int64(len(magic)))
	if err != nil {
		return err
	}
	if !Is(start) {
		return errDamaged
	}
	const classNames = 2 // the key's and the value's
	if err := r.skipSized(classNames); err != nil {
		return err
	}
	var flags struct{ Compressed, InBlocks bool }
	if err := binary.Read(r.source, binary.BigEndian, &flags); err != nil {
		return err
	}
	if flags.Compressed {
		class, err := r.takeSized()
		if err != nil {
			return err
		}
		r.codec, err = codecOf(string(class), r.limit)
		if err != nil {
			return err
		}
		r.inBlock = flags.InBlocks
	}
	pairs, err := r.readInt()
	if err != nil {
		return err
	}
	// The file's metadata is pairs of a name and a value.
	if err := r.skipSized(2 * pairs); err != nil {
		return err
	}
	_, err = io.ReadFull(r.source, r.sync[:])
	return err
}

// Next returns the next value, which lasts until the next call. After the last it returns io.EOF or, for a file
// that was cut, io.ErrUnexpectedEOF.
func (r *Reader) Next() ([]byte, error) {
	if r.inBlock {
		return r.nextOfBlock()
	}
	length, err := r.readRecordLength()
	if err != nil {
		return nil, err
	}
	keyLength, err := r.readInt()
	if err != nil {
		return nil, err
	}
	if keyLength < 0 || keyLength > length {
		return nil, errDamaged
	}
	record, err := r.take(length)
	if err != nil {
		return nil, err
	}
	if r.codec == nil {
		return record[keyLength:], nil
	}
	return r.codec.unpack(record[keyLength:])
}

// readRecordLength passes over any sync marks before the next record.
func (r *Reader) readRecordLength() (int64, error) {
	for {
		length, err := r.readInt()
		if err != nil || length != syncMark {
			return length, err
		}
		if err := r.checkSync(); err != nil {
			return 0, err
		}
	}
}

func (r *Reader) nextOfBlock() ([]byte, error) {
	for r.lengths.Len() == 0 {
		if err := r.readBlock(); err != nil {
			return nil, err
		}
	}
	length, err := readVarInt(r.lengths)
	if err != nil || length < 0 || length > int64(len(r.values)) {
		return nil, errDamaged
	}
	value := r.values[:length]
	r.values = r.values[length:]
	return value, nil
}

// readBlock reads a sync mark, a count, and four packed lists: keys' lengths, keys, values' lengths and values.
func (r *Reader) readBlock() error {
	mark, err := r.readInt()
	if err != nil {
		return err
	}
	if mark != syncMark {
		return errDamaged
	}
	if err := r.checkSync(); err != nil {
		return err
	}
	if _, err := readVarInt(r.source); err != nil {
		return err
	}
	const keyLists = 2
	if err := r.skipSized(keyLists); err != nil {
		return err
	}
	lengths, err := r.takePacked()
	if err != nil {
		return err
	}
	lengths = bytes.Clone(lengths) // unpacking the values uses the same buffer
	r.values, err = r.takePacked()
	if err != nil {
		return err
	}
	r.lengths.Reset(lengths)
	return nil
}

func (r *Reader) checkSync() error {
	sync, err := r.take(syncBytes)
	if err == nil && !bytes.Equal(sync, r.sync[:]) {
		return errDamaged
	}
	return err
}

func (r *Reader) readInt() (int64, error) {
	var value int32
	err := binary.Read(r.source, binary.BigEndian, &value)
	return int64(value), err
}

// take reads some bytes into a buffer that grows only as they come, whatever a damaged length claims.
func (r *Reader) take(length int64) ([]byte, error) {
	if length < 0 {
		return nil, errDamaged
	}
	if length > r.limit {
		return nil, tooLong(r.limit)
	}
	r.raw.Reset()
	_, err := io.CopyN(&r.raw, r.source, length)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return r.raw.Bytes(), err
}

func tooLong(limit int64) error {
	return fmt.Errorf("this SequenceFile has a record of over %s; it is damaged, or too large to read",
		units.Memory(limit))
}

func (r *Reader) takeSized() ([]byte, error) {
	length, err := readVarInt(r.source)
	if err != nil {
		return nil, err
	}
	return r.take(length)
}

func (r *Reader) skipSized(count int64) error {
	for range count {
		if _, err := r.takeSized(); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) takePacked() ([]byte, error) {
	packed, err := r.takeSized()
	if err != nil {
		return nil, err
	}
	return r.codec.unpack(packed)
}

// readVarInt reads a length as Hadoop's WritableUtils writes it: a small one as itself, and any other as a byte
// that says how many follow. It returns -1 for any negative number.
func readVarInt(r io.ByteReader) (int64, error) {
	const (
		leastPlain    = -112
		leastPositive = -120
	)
	b, err := r.ReadByte()
	first := int64(int8(b))
	switch {
	case err != nil:
		return 0, err
	case first >= 0:
		return first, nil
	case first >= leastPlain || first < leastPositive:
		return -1, nil
	}
	var value int64
	for range leastPlain - first {
		b, err := r.ReadByte()
		if err != nil {
			return 0, err
		}
		value = value<<8 | int64(b)
	}
	return max(value, -1), nil
}
