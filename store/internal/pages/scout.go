package pages

import (
	"bytes"
	"io"
	"slices"
)

// Scout checks the few pages that bbolt is about to read, so that damage which comes after a
// file was opened is an error, and neither a crash nor a shorter list. It serves one transaction.
type Scout struct {
	file      io.ReaderAt
	pageSize  uint64
	pageCount uint64
	// checked holds the children of each page that has been checked. A leaf has none.
	checked map[uint64][]element
}

// NewScout takes the size that the file has in the transaction.
func NewScout(file io.ReaderAt, pageSize int, size int64) *Scout {
	return &Scout{
		file:      file,
		pageSize:  uint64(pageSize),
		pageCount: uint64(size) / uint64(pageSize),
		checked:   map[uint64][]element{},
	}
}

// Range is the keys that belong in one leaf. A nil end is open.
type Range struct{ first, limit []byte }

// Holds reports whether a key belongs in the leaf.
func (r Range) Holds(key []byte) bool {
	return bytes.Compare(key, r.first) >= 0 && (r.limit == nil || bytes.Compare(key, r.limit) < 0)
}

// Bucket checks the way to a bucket, from the root of the tree that lists them. A small bucket lies there whole.
func (s *Scout) Bucket(root uint64, name string) error {
	_, err := s.descend(root, place{}, []byte(name))
	return err
}

// Around checks the way to a key's leaf in a bucket, and to the leaves on both
// sides, which a cursor may step into. It returns the range of the key's own leaf.
func (s *Scout) Around(root uint64, bucket string, key []byte) (Range, error) {
	if root == 0 {
		return Range{}, nil // Bucket has checked it
	}
	return s.descend(root, place{bucket: bucket}, key)
}

func (s *Scout) descend(id uint64, at place, key []byte) (Range, error) {
	if at.depth >= deepest || id >= s.pageCount {
		return Range{}, damagef("the way to page %d leads nowhere", id)
	}
	children, known := s.checked[id]
	if !known {
		var err error
		if children, err = s.check(id, at); err != nil {
			return Range{}, err
		}
		s.checked[id] = children
	}
	own := Range{first: at.first, limit: at.limit}
	if len(children) == 0 {
		return own, nil
	}
	next, found := slices.BinarySearchFunc(children, key, func(e element, key []byte) int {
		return bytes.Compare(e.key, key)
	})
	if !found {
		next = max(next-1, 0)
	}
	for i := max(next-1, 0); i <= min(next+1, len(children)-1); i++ {
		reached, err := s.descend(children[i].child, at.below(children, i), key)
		if err != nil {
			return Range{}, err
		}
		if i == next {
			own = reached
		}
	}
	return own, nil
}

// check returns a branch's children, or none for a leaf.
func (s *Scout) check(id uint64, at place) ([]element, error) {
	front, err := s.read(id, 0, pageHeaderBytes+elementBytes)
	if err != nil {
		return nil, err
	}
	length := (1 + front.overflow()) * s.pageSize
	isNode := front.kind() == leafPage || front.kind() == branchPage
	if front.id() != id || !isNode || length > longestPage {
		return nil, damagef("page %d has a wrong header", id)
	}
	if front.kind() == leafPage && at.bucket != "" && at.first != nil {
		return nil, s.checkFront(front, at)
	}
	whole, err := s.read(id, 0, length)
	if err != nil {
		return nil, err
	}
	elements, err := whole.orderedElements(nil, at)
	if err != nil || whole.kind() == branchPage {
		return elements, err
	}
	if at.bucket == "" {
		return nil, checkInlineBuckets(elements)
	}
	return nil, nil
}

// checkFront checks a leaf's count and its first key. The entries' own checksums cover the rest.
func (s *Scout) checkFront(front page, at place) error {
	tableBytes := uint64(front.count() * elementBytes)
	if distance := order.Uint32(front[pageHeaderBytes+leafDistanceAt:]); uint64(distance) != tableBytes {
		return damagef("page %d has a wrong count", front.id())
	}
	first, err := s.read(front.id(), pageHeaderBytes+tableBytes, uint64(len(at.first)))
	if err == nil && !bytes.Equal(first, at.first) {
		return damagef("the keys of page %d are out of order", front.id())
	}
	return err
}

func checkInlineBuckets(buckets []element) error {
	for _, b := range buckets {
		_, inline, err := openBucket(b)
		if err == nil && inline != nil {
			_, err = inline.elements(nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Scout) read(id, offset, length uint64) (page, error) {
	data := make([]byte, length)
	return data, readAt(s.file, data, int64(id*s.pageSize+offset))
}
