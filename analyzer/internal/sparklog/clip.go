package sparklog

import "io"

// clippedBytes is the most that is kept of a string in a line that is too long to hold.
const clippedBytes = 2 * maxErrorBytes

// clipper passes JSON on with the ends of its long strings dropped, since a decoder holds a string whole.
type clipper struct {
	source io.Reader

	inString, dropping bool
	length             int  // of the string so far
	escaped            bool // the last byte was a backslash that starts an escape
	digitsLeft         int  // of a \u escape
}

func (c *clipper) Read(p []byte) (int, error) {
	for {
		n, err := c.source.Read(p)
		kept := 0
		for _, b := range p[:n] {
			if c.keeps(b) {
				p[kept] = b
				kept++
			}
		}
		if kept > 0 || err != nil {
			return kept, err
		}
	}
}

func (c *clipper) keeps(b byte) bool {
	switch {
	case c.escaped:
		c.escaped = false
		if b == 'u' {
			c.digitsLeft = len("00e9")
		}
	case b == '"':
		*c = clipper{source: c.source, inString: !c.inString}
	case c.digitsLeft > 0:
		c.digitsLeft--
	case c.inString:
		c.dropping = c.length > clippedBytes
		c.escaped = b == '\\'
	}
	c.length++
	return !c.dropping
}
