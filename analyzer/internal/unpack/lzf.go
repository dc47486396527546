package unpack

// expandLZF unpacks a block that fills room exactly. The block is a row of runs. A run's first byte says either
// how many bytes follow as they are, or how many to copy from the output so far, and from how far back.
func expandLZF(room, packed []byte) ([]byte, error) {
	const (
		lengthShift  = 5
		lowBits      = 1<<lengthShift - 1
		longCopy     = 7 // the length goes on in the next byte
		shortestCopy = 2
		shortestRun  = 2 // bytes: the first, and a literal or a distance
	)
	plain := room[:0]
	for len(packed) >= shortestRun && len(plain) < len(room) {
		length := int(packed[0] >> lengthShift)
		low := int(packed[0] & lowBits)
		packed = packed[1:]
		if length == 0 {
			literal := low + 1
			if literal > len(packed) {
				return nil, errBadBlock
			}
			plain = append(plain, packed[:literal]...)
			packed = packed[literal:]
			continue
		}
		if length == longCopy {
			length += int(packed[0])
			packed = packed[1:]
		}
		if len(packed) == 0 {
			return nil, errBadBlock
		}
		distance := low<<8 + int(packed[0]) + 1
		packed = packed[1:]
		if distance > len(plain) {
			return nil, errBadBlock
		}
		// Byte by byte, since a copy may overlap what it writes.
		for range length + shortestCopy {
			plain = append(plain, plain[len(plain)-distance])
		}
	}
	if len(packed) > 0 || len(plain) != len(room) {
		return nil, errBadBlock
	}
	return plain, nil
}
