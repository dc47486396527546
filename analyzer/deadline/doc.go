// Package deadline says whether some jobs will have succeeded by a time of day, and whether they did.
//
// A Pipeline is the jobs that one deadline covers on one cluster. A Turn is one day's deadline: from earlier days it
// learns which steps are due, in what order, and how long each takes. Its Outlook at a moment uses only what was
// known at that moment, so the watcher, the backtest and the count of deadlines met all judge alike.
//
// It does no I/O and reads no clock.
package deadline
