package store

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
)

// bbolt has no checksums for what it stores. A value's seal finds a changed entry, and a bucket's count a lost one.

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// checksum covers the bucket's name and the key too, so that an entry in the wrong place fails it.
// Its arithmetic is part of the format.
func checksum(name bucket, key, value []byte) uint32 {
	var sum uint32
	for i := range len(name) {
		sum = 31*sum + uint32(name[i])
	}
	sum = crc32.Update(sum, castagnoli, key)
	return crc32.Update(sum, castagnoli, value)
}

func seal(name bucket, key, value []byte) []byte {
	sealed := append(make([]byte, 0, len(value)+crc32.Size), value...)
	return binary.BigEndian.AppendUint32(sealed, checksum(name, key, value))
}

func unseal(name bucket, key, sealed []byte) (value []byte, sound bool) {
	end := len(sealed) - crc32.Size
	if end < 0 {
		return nil, false
	}
	return sealed[:end], checksum(name, key, sealed[:end]) == binary.BigEndian.Uint32(sealed[end:])
}

func failedChecksum(name bucket) string { return fmt.Sprintf("one of its %q fails its checksum", name) }

func decodeCount(value []byte) int {
	count, _ := binary.Varint(value)
	return int(count)
}

// saveCounts brings the buckets' counts up to date, at the end of a transaction.
func (tx *Tx) saveCounts() {
	for name, added := range tx.added {
		if added == 0 {
			continue
		}
		key := []byte(name)
		count := decodeCount(tx.get(metaBucket, key)) + added
		value := binary.AppendVarint(nil, int64(count))
		tx.fail(tx.writable(metaBucket).Put(key, seal(metaBucket, key, value)))
	}
}
