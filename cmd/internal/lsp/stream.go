package lsp

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"mime"
	"regexp"
	"strconv"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// stream answers a frame that holds no message with an error, and reads on.
// It reads the headers itself, as the library loses its place after a bad one.
type stream struct {
	jsonrpc2.Stream
	in    *bufio.Reader
	atEnd func() // is called while it is still possible to write
}

func newStream(in io.Reader, out io.Writer, atEnd func()) stream {
	writer := jsonrpc2.NewHeaderStream(struct {
		io.ReadCloser
		io.Writer
	}{io.NopCloser(in), out})
	return stream{writer, bufio.NewReader(in), atEnd}
}

const (
	lengthField  = "Content-Length"
	longestFrame = 1 << 28
)

var (
	headerField = regexp.MustCompile(`^([\w-]+):\s*(.*?)\s*\n$`)
	errCutShort = errors.New("the input ends in the middle of a message")
)

func (s stream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	for lost := false; ; {
		var message jsonrpc2.Message
		body, err := s.frame(lost)
		if lost = err != nil; !lost {
			message, err = jsonrpc2.DecodeMessage(body)
		}
		malformed, isMalformed := errors.AsType[*jsonrpc2.Error](err)
		if !isMalformed {
			if err != nil {
				s.atEnd()
			}
			return message, int64(len(body)), err
		}
		if _, err := s.Write(ctx, jsonrpc2.NewResponse(jsonrpc2.ID{}, nil, malformed)); err != nil {
			return nil, 0, err
		}
	}
}

// frame returns the next body. Where the reader is lost, that is the one after the next Content-Length.
func (s stream) frame(lost bool) ([]byte, error) {
	for {
		next, err := s.in.Peek(1)
		if err != nil {
			return nil, err
		}
		if lost {
			next, _ = s.in.Peek(len(lengthField) + 1)
			lost = !strings.EqualFold(string(next), lengthField+":")
		}
		if !lost && next[0] != '\r' && next[0] != '\n' {
			break
		}
		_, _ = s.in.Discard(1) // it has been peeked at
	}
	length, err := s.header()
	var body bytes.Buffer
	if err == nil {
		_, err = io.CopyN(&body, s.in, length)
	}
	if errors.Is(err, io.EOF) {
		err = errCutShort
	}
	return body.Bytes(), err
}

// header returns the length of the body. It leaves most of a bad line unread, as the next header may start in it.
func (s stream) header() (length int64, err error) {
	bad := func(format string, args ...any) (int64, error) {
		_, _ = s.in.Discard(1) // it has been peeked at
		return 0, jsonrpc2.Errorf(jsonrpc2.ParseError, "bad header: "+format, args...)
	}
	for length = -1; ; {
		line, err := s.peekLine()
		if err != nil {
			return 0, err
		}
		ended := line == "\r\n" || line == "\n"
		switch field := headerField.FindStringSubmatch(line); {
		case ended && length < 0:
			return bad("it has no %s", lengthField)
		case ended:
		case field == nil:
			return bad("%.40q is no field; a message starts with %s: N and an empty line", line, lengthField)
		case strings.EqualFold(field[1], lengthField):
			if length, err = strconv.ParseInt(field[2], 10, 64); err != nil || length < 0 || length > longestFrame {
				return bad("%s is %.40q, and not a number up to %d", lengthField, field[2], longestFrame)
			}
		case strings.EqualFold(field[1], "Content-Type"):
			_, params, _ := mime.ParseMediaType(field[2])
			if charset := strings.ToLower(params["charset"]); charset != "" && charset != "utf-8" && charset != "utf8" {
				return bad("the charset is %.40q, and the protocol has only utf-8", charset)
			}
		}
		if _, err := s.in.Discard(len(line)); ended || err != nil {
			return length, err
		}
	}
}

// peekLine also stops at a brace: a body with no header may never get a line end.
func (s stream) peekLine() (string, error) {
	for n := 1; ; n++ {
		line, err := s.in.Peek(n)
		if err != nil || line[n-1] == '\n' || line[n-1] == '{' || n == s.in.Size() {
			return string(line), err
		}
	}
}

// codec knows the protocol's unions.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return protocol.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }
