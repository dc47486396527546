// Package deadline says whether some jobs will have succeeded by a time of day. It does no I/O and reads no clock.
package deadline
