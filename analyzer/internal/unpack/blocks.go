package unpack

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/OneOfOne/xxhash"
	"github.com/klauspost/compress/snappy"
	"github.com/pierrec/lz4/v4"
)

// maxBlockBytes is the largest block that lz4-java can write. Spark's are 32 KiB.
const maxBlockBytes = 32 << 20

var errBadBlock = errors.New("a block is malformed")

// blocks reads a stream that is a row of blocks, each packed by itself.
type blocks struct {
	source io.Reader
	// next unpacks one block, which may be empty. It returns io.EOF only between blocks.
	next func(*blocks) ([]byte, error)

	packed, plain []byte // buffers, used again for each block
	unread        []byte
}

func inBlocks(next func(*blocks) ([]byte, error)) func(io.Reader) (io.Reader, error) {
	return func(source io.Reader) (io.Reader, error) { return &blocks{source: source, next: next}, nil }
}

func (b *blocks) Read(p []byte) (int, error) {
	for len(b.unread) == 0 {
		block, err := b.next(b)
		if err != nil {
			return 0, err
		}
		b.unread = block
	}
	n := copy(p, b.unread)
	b.unread = b.unread[n:]
	return n, nil
}

// header reads the first bytes of a block. They last until the next read.
func (b *blocks) header(size int) ([]byte, error) {
	b.packed = slices.Grow(b.packed[:0], size)[:size]
	_, err := io.ReadFull(b.source, b.packed)
	return b.packed, err
}

// more reads bytes that have to follow.
func (b *blocks) more(size uint32) ([]byte, error) {
	if size > maxBlockBytes {
		return nil, errBadBlock
	}
	data, err := b.header(int(size))
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return data, err
}

// room returns a buffer for a block that says it has this size.
func (b *blocks) room(size int) []byte {
	b.plain = slices.Grow(b.plain[:0], size)[:size]
	return b.plain
}

const lz4Magic = "LZ4Block"

// readLZ4Block reads lz4-java's framing: the magic, a method, the two lengths and a checksum.
func readLZ4Block(b *blocks) ([]byte, error) {
	const (
		methodMask   = 0xf0
		compressed   = 0x20
		checksumSeed = 0x9747b28c
		checksumMask = 0x0fffffff
	)
	const fieldBytes = 1 + 4 + 4 + 4 // the method, the packed length, the plain length, the checksum
	header, err := b.header(len(lz4Magic) + fieldBytes)
	if err != nil {
		return nil, err
	}
	fields := header[len(lz4Magic):]
	method := fields[0] & methodMask
	packedSize := binary.LittleEndian.Uint32(fields[1:])
	size := binary.LittleEndian.Uint32(fields[5:])
	checksum := binary.LittleEndian.Uint32(fields[9:])
	if !magic(lz4Magic)(header) || size > maxBlockBytes {
		return nil, errBadBlock
	}
	block, err := b.more(packedSize)
	if err != nil || size == 0 {
		return nil, err
	}
	if method == compressed {
		n, err := lz4.UncompressBlock(block, b.room(int(size)))
		if err != nil {
			return nil, err
		}
		block = b.plain[:n]
	}
	if xxhash.Checksum32S(block, checksumSeed)&checksumMask != checksum {
		return nil, errBadBlock
	}
	return block, nil
}

const snappyMagic = "\x82SNAPPY\x00"

// readSnappyBlock reads snappy-java's framing: a length before each block, and a header before each stream.
func readSnappyBlock(b *blocks) ([]byte, error) {
	const (
		lengthBytes = 4
		headerBytes = 16
	)
	length, err := b.header(lengthBytes)
	if err != nil {
		return nil, err
	}
	if string(length) == snappyMagic[:lengthBytes] {
		_, err := b.more(headerBytes - lengthBytes)
		return nil, err
	}
	block, err := b.more(binary.BigEndian.Uint32(length))
	if err != nil {
		return nil, err
	}
	size, err := snappy.DecodedLen(block)
	if err != nil || size > maxBlockBytes {
		return nil, errBadBlock
	}
	return snappy.Decode(b.room(size), block)
}

// readLZFBlock reads compress-lzf's framing: "ZV", whether the block is packed, and its one or two lengths.
func readLZFBlock(b *blocks) ([]byte, error) {
	const (
		kindAt      = len("ZV")
		lengthAt    = kindAt + 1
		lengthBytes = 2
	)
	header, err := b.header(lengthAt + lengthBytes)
	if err != nil {
		return nil, err
	}
	if !lzfStart.Match(header) {
		return nil, errBadBlock
	}
	isStored := header[kindAt] == 0
	packedSize := uint32(binary.BigEndian.Uint16(header[lengthAt:]))
	if isStored {
		return b.more(packedSize)
	}
	rest, err := b.more(lengthBytes + packedSize)
	if err != nil {
		return nil, err
	}
	size := int(binary.BigEndian.Uint16(rest))
	return expandLZF(b.room(size), rest[lengthBytes:])
}
