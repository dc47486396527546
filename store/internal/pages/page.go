package pages

import "bytes"

const (
	pageHeaderBytes   = 16
	elementBytes      = 16
	bucketHeaderBytes = 16
)

// The kinds of page.
const (
	branchPage   = 0x01
	leafPage     = 0x02
	freeListPage = 0x10
)

// Where the fields lie in a page's header, in a leaf's element and in a branch's. An element's distance is that from
// itself to its key.
const (
	kindAt     = 8
	countAt    = 10
	overflowAt = 12

	leafDistanceAt   = 4
	leafKeyBytesAt   = 8
	leafValueBytesAt = 12

	branchKeyBytesAt = 4
	branchChildAt    = 8
)

// holdsBucket is the flag of a leaf's element whose value is a bucket.
const holdsBucket = 0x01

// page is a page's bytes, with any pages that it overflows into.
type page []byte

func (p page) id() uint64       { return order.Uint64(p) }
func (p page) kind() uint16     { return order.Uint16(p[kindAt:]) }
func (p page) count() int       { return int(order.Uint16(p[countAt:])) }
func (p page) overflow() uint64 { return uint64(order.Uint32(p[overflowAt:])) }

// element is one entry of a leaf or a branch.
type element struct {
	key   []byte
	value []byte // in a leaf
	flags uint32 // in a leaf
	child uint64 // in a branch
}

// elements appends a leaf's or a branch's entries to list. bbolt packs their keys and
// values straight after the table of elements, so a changed count or length leaves a gap.
func (p page) elements(list []element) ([]element, error) {
	next := uint64(pageHeaderBytes + p.count()*elementBytes)
	if next > uint64(len(p)) {
		return nil, damagef("page %d counts more entries than it can hold", p.id())
	}
	for i := range p.count() {
		at := pageHeaderBytes + i*elementBytes
		fields := p[at : at+elementBytes]
		var e element
		var distance, keyBytes, valueBytes uint32
		if p.kind() == leafPage {
			e.flags = order.Uint32(fields)
			distance = order.Uint32(fields[leafDistanceAt:])
			keyBytes = order.Uint32(fields[leafKeyBytesAt:])
			valueBytes = order.Uint32(fields[leafValueBytesAt:])
		} else {
			distance = order.Uint32(fields)
			keyBytes = order.Uint32(fields[branchKeyBytesAt:])
			e.child = order.Uint64(fields[branchChildAt:])
		}
		keyStart := uint64(at) + uint64(distance)
		valueStart := keyStart + uint64(keyBytes)
		end := valueStart + uint64(valueBytes)
		if keyStart != next || keyBytes == 0 || end > uint64(len(p)) {
			return nil, damagef("an entry of page %d is out of place", p.id())
		}
		e.key = p[keyStart:valueStart]
		e.value = p[valueStart:end]
		list = append(list, e)
		next = end
	}
	return list, nil
}

// place is what a page's parent says of it.
type place struct {
	bucket string // empty in the tree that lists the buckets
	depth  int
	first  []byte // its first key; nil for a root
	limit  []byte // all its keys are below this; nil for the last page of its depth
}

// below returns the place of a branch's child.
func (at place) below(children []element, i int) place {
	child := place{bucket: at.bucket, depth: at.depth + 1, first: children[i].key, limit: at.limit}
	if i+1 < len(children) {
		child.limit = children[i+1].key
	}
	return child
}

// orderedElements is elements, with their keys checked against each other and against the page's place.
func (p page) orderedElements(list []element, at place) ([]element, error) {
	elements, err := p.elements(list)
	if err != nil {
		return nil, err
	}
	isEmptyBucket := len(elements) == 0 && p.kind() == leafPage && at.first == nil
	if !isEmptyBucket && !inOrder(elements, at) {
		return nil, damagef("the keys of page %d are out of order", p.id())
	}
	return elements, nil
}

func inOrder(elements []element, at place) bool {
	if len(elements) == 0 {
		return false
	}
	if at.first != nil && !bytes.Equal(elements[0].key, at.first) {
		return false
	}
	for i := 1; i < len(elements); i++ {
		if bytes.Compare(elements[i-1].key, elements[i].key) >= 0 {
			return false
		}
	}
	last := elements[len(elements)-1].key
	return at.limit == nil || bytes.Compare(last, at.limit) < 0
}

// openBucket reads an entry of the list of buckets, which names a bucket's root page or holds a small one whole.
func openBucket(e element) (root uint64, inline page, err error) {
	if e.flags != holdsBucket || len(e.value) < bucketHeaderBytes {
		return 0, nil, damagef("its %q are no bucket", e.key)
	}
	root = order.Uint64(e.value)
	inline = e.value[bucketHeaderBytes:]
	if root != 0 && len(inline) == 0 {
		return root, nil, nil
	}
	isLeaf := root == 0 && len(inline) >= pageHeaderBytes && inline.kind() == leafPage
	if !isLeaf || (inline.count() == 0 && len(inline) > pageHeaderBytes) {
		return 0, nil, damagef("its %q cannot be read", e.key)
	}
	return 0, inline, nil
}

// freeIDs returns the pages that a free list names.
func (p page) freeIDs() ([]uint64, error) {
	// A list too long for the count field has its length as its first entry.
	const countIsFirstEntry = 0xFFFF
	const idBytes = 8
	entries := p[pageHeaderBytes:]
	count := uint64(p.count())
	if count == countIsFirstEntry {
		count = order.Uint64(entries)
		entries = entries[idBytes:]
	}
	if p.kind() != freeListPage || count > uint64(len(entries)/idBytes) {
		return nil, Damage("its list of free pages cannot be read")
	}
	ids := make([]uint64, count)
	for i := range ids {
		ids[i] = order.Uint64(entries[i*idBytes:])
	}
	return ids, nil
}
