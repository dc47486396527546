package fakeslack

import (
	"net/http"
	"slices"
	"strings"
	"time"
)

// An ImageDelay says when an uploaded image can be shown in a block. Slack
// processes an upload after it has answered, and refuses the block until then.
type ImageDelay int

const (
	// ImageReadyOnRetry, the default, refuses an image's first use if that
	// comes within a second of the upload.
	ImageReadyOnRetry ImageDelay = iota
	// ImageReadyAtOnce refuses no use.
	ImageReadyAtOnce
	// ImageNeverReady refuses every use.
	ImageNeverReady
)

const (
	imageProcessingTime = time.Second
	maxAltText          = 2000
	maxImageTitle       = 2000
)

// SetImageDelay sets when uploaded images can be shown.
func (s *Server) SetImageDelay(d ImageDelay) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.imageDelay = d
}

func (c *blockCheck) imageBlock(n node) {
	n.allow("block_id", "alt_text", "image_url", "slack_file", "title")
	c.imageSource(n)
	if n.has("title") {
		c.plainText(n.field("title"), maxImageTitle)
	}
}

func (c *blockCheck) imageElement(n node) {
	n.allow("alt_text", "image_url", "slack_file")
	c.imageSource(n)
}

func (c *blockCheck) imageSource(n node) {
	n.field("alt_text").text(maxAltText)
	switch {
	case n.has("image_url") == n.has("slack_file"):
		n.fault("needs exactly one of image_url and slack_file")
	case n.has("image_url"):
		n.field("image_url").url()
	default:
		c.slackFile(n.field("slack_file"))
	}
}

func (c *blockCheck) slackFile(n node) {
	n.allow("id", "url")
	if n.has("id") == n.has("url") {
		n.fault("needs exactly one of id and url")
		return
	}
	s := c.server
	file := asObject(n.value)
	id := file.text("id")
	if rest, ok := strings.CutPrefix(file.text("url"), s.fileURL("")); ok {
		id = rest
	}
	u := s.findUpload(id)
	if u == nil || !u.complete {
		n.fault("is not a completed upload")
		return
	}
	if kind := http.DetectContentType(u.Bytes); !slices.Contains([]string{"image/png", "image/jpeg", "image/gif"}, kind) {
		n.fault("is %s, not a PNG, JPG or GIF", kind)
		return
	}
	fresh := !u.tried && s.now().Sub(u.completed) < imageProcessingTime
	u.tried = true
	if s.imageDelay == ImageNeverReady || (s.imageDelay == ImageReadyOnRetry && fresh) {
		n.fault("invalid slack file: still being processed")
		c.unreadyImages++
	}
}
