package spin

import (
	"context"
	"regexp"
	"strings"
)

// UseKind is a way to use a channel variable, in Spin's words.
type UseKind string

// The kinds of use.
const (
	Sent          UseKind = "sent to"
	Received      UseKind = "received from"
	Polled        UseKind = "polled in receive stmnt"
	RunArgument   UseKind = "exported as run parameter"
	Parameter     UseKind = "imported as proctype parameter"
	Assigned      UseKind = "used as l-value in asgnmnt"
	Copied        UseKind = "used as r-value in asgnmnt"
	SentValue     UseKind = "used as parameter in send stmnt"
	ReceivedValue UseKind = "used as parameter in receive stmnt"
)

// ChannelUse says that a proctype uses a channel variable.
type ChannelUse struct {
	Variable string // with no array length
	Owner    string // the proctype that declares it, or "" for a global
	Kind     UseKind
	By       string // a proctype, a claim, or ":init:"
}

var (
	channelLine = regexp.MustCompile(`^chan (?:(\S+)-)?([^\s\[]+)`)
	useLine     = regexp.MustCompile(`^\t(.+?) by: (.+)`)
)

// ChannelUses returns the uses that spin -C -g lists. It goes by name, and leaves out fields of structs.
func ChannelUses(ctx context.Context, m Model) ([]ChannelUse, error) {
	s, err := newScratch(ctx, m)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	_, done, err := s.spin(ctx, s.text, "-C", "-g")
	if err != nil {
		return nil, err
	}
	var uses []ChannelUse
	var use ChannelUse
	for line := range strings.Lines(done.output) {
		if found := channelLine.FindStringSubmatch(line); found != nil {
			use = ChannelUse{Owner: found[1], Variable: found[2]}
		} else if found := useLine.FindStringSubmatch(line); found != nil {
			for user := range strings.SplitSeq(found[2], ", ") {
				use.Kind = UseKind(found[1])
				use.By, _, _ = strings.Cut(strings.TrimSpace(user), " ")
				uses = append(uses, use)
			}
		}
	}
	return uses, nil
}
