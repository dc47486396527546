package tezlog

import (
	"errors"
	"io"
)

// limited gives an error, and no early end, to input that goes on beyond its limit.
type limited struct {
	source   io.Reader
	left     int64
	tooLarge error
}

func (l *limited) Read(p []byte) (int, error) {
	n, err := l.source.Read(p)
	l.left -= int64(n)
	if l.left < 0 {
		return 0, l.tooLarge
	}
	return n, err
}

// watched keeps its source's error, which a decoder would report as bad JSON.
type watched struct {
	source  io.Reader
	failure error
}

// Read holds an error back while it has bytes to give, since the decoder drops those that come with one.
func (w *watched) Read(p []byte) (int, error) {
	if w.failure != nil {
		return 0, w.failure
	}
	n, err := w.source.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		w.failure = err
	}
	if n > 0 {
		return n, nil
	}
	return 0, err
}
