// Package alert decides who is told what.
//
// It guarantees that each event is decided once, however often it is found, and that an alert which goes to nobody
// says why. It does no I/O and reads no clock, so the watcher and the backtest, each with its own Ledger, decide
// alike on the same facts.
//
// Detect, Overlapping and Overdue turn what was seen into candidates. Decide finds each one's recipients, and then
// withholds it if alerts are off, if it is part of an incident, if it is a repeat, or if it is muted, in that order.
// A failure is also withheld from its owners if it is no news to them; streak_tell.go has that order.
// FollowUp and CloseIncidents say, in an alert's thread, how its trouble ended. Review decides what needs no
// diagnosis: a subscriber's own limit, a recovery from failures, and creep. Late decides what a deadline calls for,
// and leaves the saving to its caller.
//
// Each kind of alert has a file of its own. To add one, list it in kind.go, write its file (suggestion.go is a short
// example), and call that from Detect or Review. keys.go has the grammar of keys and topics.
package alert
