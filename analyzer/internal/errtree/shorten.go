package errtree

import (
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer/internal/scan"
	"github.com/hjob-project/hjob/analyzer/plaintext"
)

// MinLimit is the least room in which Shorten can keep any root.
const MinLimit = 4 * maxMessageBytes

// Shorten returns text if it fits in limit bytes. Otherwise it returns what fits, and has the same root, thrown in
// the same place: the text with shorter stacks, or else the chain written out and then the text's last lines.
func Shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	report := Parse(text)
	if thinned, fits := withShortStacks(text, limit); fits && Parse(thinned).agreesWith(report) {
		return thinned
	}
	const dumpShare = 8 // YARN's process tree gets an eighth of the room
	essence := dumpOf(text, limit/dumpShare)
	essence = report.written(limit-len(essence)) + essence

	const gapMark = "\n…\n"
	// The last lines may hold an error that outranks the root, so ever fewer of them are tried.
	const shrinkBy = 4
	for room := limit - len(essence) - len(gapMark); room > longLookahead; room /= shrinkBy {
		kept := strings.TrimLeft(essence+gapMark+lastLines(text, room), "\n")
		if Parse(kept).agreesWith(report) {
			return kept
		}
	}
	if essence == "" {
		return plaintext.Shorten(text, limit)
	}
	return strings.TrimSpace(essence)
}

// agreesWith reports whether two reports have the same root, thrown in the same place.
func (r Report) agreesWith(other Report) bool {
	if r.Root() == nil || other.Root() == nil {
		return r.Root() == other.Root()
	}
	frame, _ := r.Root().UserFrame()
	otherFrame, _ := other.Root().UserFrame()
	return r.Root().String() == other.Root().String() && frame == otherFrame && r.AfterEffect == other.AfterEffect
}

// withShortStacks drops the frames from the middle of each long Java stack.
func withShortStacks(text string, limit int) (thinned string, fits bool) {
	const (
		topFrames    = 10
		bottomFrames = 3
	)
	var kept strings.Builder
	var bottom []string
	depth := 0
	for raw := range strings.Lines(text) {
		if _, length := javaFrame(strings.TrimSpace(raw)); length > 0 {
			depth++
		} else {
			depth = 0
		}
		if depth > topFrames {
			bottom = append(bottom[max(len(bottom)-bottomFrames+1, 0):], raw)
			continue
		}
		kept.WriteString(strings.Join(bottom, ""))
		kept.WriteString(raw)
		bottom = nil
		if kept.Len() > limit {
			return "", false
		}
	}
	kept.WriteString(strings.Join(bottom, ""))
	return kept.String(), kept.Len() <= limit
}

// lastLines returns the end of text, from the start of a line if there is one.
func lastLines(text string, limit int) string {
	end := scan.LastBytes(text, limit)
	if _, whole, found := strings.Cut(end, "\n"); found && whole != "" && len(end) < len(text) {
		return whole
	}
	return strings.ToValidUTF8(end, "")
}

// written returns the chain as a program would print it. The root is whole, and its wrappers share the room left.
func (r Report) written(limit int) string {
	if r.Root() == nil {
		return ""
	}
	const (
		rootFrames    = 12
		wrapperFrames = 3
	)
	root := r.Root().written(maxMessageBytes, rootFrames)
	wrappers := r.Chain[:len(r.Chain)-1]
	room := limit - len(root) - len(levelMark(r.Standing))

	var parts []string
	for _, e := range wrappers {
		share := room/len(wrappers) - len(causedBy+" ")
		part := e.written(share/2, wrapperFrames)
		if len(part) > share {
			part = e.written(share/2, 0)
		}
		if len(part) <= share {
			parts = append(parts, part)
		}
	}
	return scan.FirstBytes(levelMark(r.Standing)+strings.Join(append(parts, root), causedBy+" "), limit)
}

// levelMark returns a log prefix that gives a chain its standing again.
func levelMark(standing Standing) string {
	switch standing {
	case Fatal:
		return "FATAL : "
	case Warning:
		return "WARN : "
	case Thrown:
		return ""
	}
	return "ERROR : "
}

// written returns an error with the top of its stack, in its own language's form.
func (e *Error) written(messageBytes, frames int) string {
	brief := Error{Type: e.Type, Message: scan.FirstBytes(e.Message, max(messageBytes, 0))}
	brief.Frames = e.Frames[:min(len(e.Frames), frames)]
	if frame, isUsers := e.UserFrame(); isUsers && frames > 0 && !slices.Contains(brief.Frames, frame) {
		brief.Frames = append(slices.Clone(brief.Frames), frame)
	}
	return strings.Join(brief.lines(), "\n") + "\n"
}
