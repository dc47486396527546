package store

import "time"

// expiringMark starts the name of each mark that Prune deletes with age.
const expiringMark = "once"

// Mark returns a named time, such as a cursor. It is zero until set.
func (tx *Tx) Mark(name ...string) time.Time {
	if value := tx.get(marksBucket, key(name...)); len(value) == timeBytes {
		return timeAt(value)
	}
	return time.Time{}
}

// SetMark sets a named time; the zero time clears it.
// Marks whose name starts with "once" are pruned with age.
func (tx *Tx) SetMark(at time.Time, name ...string) {
	if at.IsZero() {
		tx.delete(marksBucket, key(name...))
	} else {
		tx.put(marksBucket, key(name...), appendTime(nil, at))
	}
}
