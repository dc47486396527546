package fakeslack

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// A File is a completed upload.
type File struct {
	ID      string
	Name    string
	Title   string
	AltText string
	Bytes   []byte
}

type upload struct {
	File
	length    int
	complete  bool
	completed time.Time
	tried     bool // a block has referred to it
}

// Files returns the completed uploads, oldest first.
func (s *Server) Files() []File {
	s.mu.Lock()
	defer s.mu.Unlock()
	var files []File
	for _, u := range s.uploads {
		if u.complete {
			file := u.File
			file.Bytes = bytes.Clone(file.Bytes)
			files = append(files, file)
		}
	}
	return files
}

func (s *Server) fileURL(id string) string { return s.baseURL + "/files/" + id }

func (s *Server) findUpload(id string) *upload {
	for _, u := range s.uploads {
		if u.ID == id {
			return u
		}
	}
	return nil
}

func (s *Server) startUpload(args arguments) (object, *failure) {
	if f := args.require("filename", "length"); f != nil {
		return nil, f
	}
	length, err := strconv.Atoi(args["length"])
	if err != nil || length <= 0 {
		return nil, refuse("invalid_arguments", "length %q is not a positive number", args["length"])
	}
	u := &upload{File: File{ID: s.newID("F"), Name: args["filename"], AltText: args["alt_txt"]}, length: length}
	s.uploads = append(s.uploads, u)
	return object{"file_id": u.ID, "upload_url": s.baseURL + "/upload/" + u.ID}, nil
}

func (s *Server) serveUpload(w http.ResponseWriter, r *http.Request) {
	content, err := readUpload(r)
	f := s.attempt(MethodUpload, "", func() *failure {
		u := s.findUpload(r.PathValue("file"))
		switch {
		case u == nil || u.complete:
			return refuse("file_not_found", "no upload is open at this URL").withStatus(http.StatusNotFound)
		case err != nil:
			return refuse("invalid_upload", "%v", err)
		case len(content) != u.length:
			return refuse("invalid_upload", "%d bytes were announced and %d sent", u.length, len(content))
		}
		u.Bytes = content
		return nil
	})
	if f != nil {
		f.write(w, http.StatusBadRequest)
		return
	}
	_, _ = io.WriteString(w, "OK - "+strconv.Itoa(len(content)))
}

// readUpload takes the bytes as the whole body, or as the file in a multipart form.
func readUpload(r *http.Request) ([]byte, error) {
	parts, err := r.MultipartReader()
	if err != nil {
		return io.ReadAll(r.Body)
	}
	for {
		part, err := parts.NextPart()
		if err != nil {
			return nil, err
		}
		if part.FileName() != "" {
			return io.ReadAll(part)
		}
	}
}

func (s *Server) completeUpload(args arguments) (object, *failure) {
	var listed []struct{ ID, Title string }
	if json.Unmarshal([]byte(args["files"]), &listed) != nil || len(listed) == 0 {
		return nil, refuse("invalid_arguments", "files is not a list of objects with ids")
	}
	var ids []string
	for _, file := range listed {
		if u := s.findUpload(file.ID); u == nil || u.Bytes == nil || u.complete {
			return nil, refuse("file_not_found", "%q is not an upload that has its bytes and awaits completion", file.ID)
		}
		ids = append(ids, file.ID)
	}
	shares, f := s.composeShares(args)
	if f != nil {
		return nil, f
	}

	var files []object
	for _, file := range listed {
		u := s.findUpload(file.ID)
		u.Title = cmp.Or(file.Title, u.Name)
		u.complete = true
		u.completed = s.now()
		files = append(files, object{"id": u.ID, "title": u.Title, "url_private": s.fileURL(u.ID)})
	}
	for _, m := range shares {
		m.FileIDs = ids
		s.post(m)
	}
	return object{"files": files}, nil
}

// composeShares returns a message for each channel that an upload is shared in.
// With no channel, the files stay private.
func (s *Server) composeShares(args arguments) ([]Message, *failure) {
	channels := cmp.Or(args["channel_id"], args["channels"])
	if channels == "" {
		return nil, nil
	}
	comment := arguments{"blocks": args["blocks"]}
	if text := args["initial_comment"]; text != "" {
		comment = arguments{"text": text}
	}
	var m Message
	var f *failure
	if hasContent(comment) {
		m, f = s.compose(comment)
		if f != nil {
			return nil, f
		}
	}
	var shares []Message
	for channel := range strings.SplitSeq(channels, ",") {
		if f := s.checkWritable(channel, false); f != nil {
			return nil, f
		}
		m.Channel = channel
		m.ThreadTS, f = s.findThread(channel, args["thread_ts"])
		if f != nil {
			return nil, f
		}
		shares = append(shares, m)
	}
	return shares, nil
}
