package lsp

import (
	"context"
	"encoding/json"
	"maps"
	"math"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// docs/editors.md lists the commands.
const (
	rewriteCommand  = "chanopt.rewrite"
	verifyCommand   = "chanopt.verify"
	cancelCommand   = "chanopt.cancel"
	walkCommand     = "chanopt.walk"
	firstCommand    = "chanopt.firstStep"
	previousCommand = "chanopt.previousStep"
	nextCommand     = "chanopt.nextStep"
	lastCommand     = "chanopt.lastStep"
	endCommand      = "chanopt.endWalk"
)

var (
	modelCommands = []string{rewriteCommand, verifyCommand, cancelCommand, walkCommand}
	// A walk's commands take no argument, so that a key can be bound to each.
	strides = map[string]int{firstCommand: -math.MaxInt32, previousCommand: -1, nextCommand: 1, lastCommand: math.MaxInt32, endCommand: 0}
)

func commandNames() []string { return slices.Concat(modelCommands, slices.Sorted(maps.Keys(strides))) }

// target is the one argument of a command on a model.
type target struct {
	URI      uri.URI `json:"uri"`                // of a file of the model
	Property string  `json:"property,omitempty"` // "" for all
}

func newCommand(title, name string, t target) protocol.Command {
	argument, _ := json.Marshal(t) // it has only texts
	return protocol.Command{Title: title, Command: name, Arguments: []protocol.LSPAny{argument}}
}

func refusal(format string, args ...any) error {
	return jsonrpc2.Errorf(jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed), format, args...)
}

func (s *server) execute(ctx context.Context, n *snapshot, params *protocol.ExecuteCommandParams) (any, error) {
	if stride, moves := strides[params.Command]; moves {
		return nil, s.walkOn(ctx, n, stride)
	}
	if !slices.Contains(modelCommands, params.Command) {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "chanopt has no command %q", params.Command)
	}
	var t target
	if len(params.Arguments) != 1 || json.Unmarshal(params.Arguments[0], &t) != nil || t.URI == "" {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "%s takes one object, with the uri of a model", params.Command)
	}
	a := n.modelOf(t.URI)
	switch {
	case a == nil:
		return nil, refusal("%s is not open", t.URI)
	case params.Command == verifyCommand:
		return s.verify(ctx, n.can, a, t.Property, params.WorkDoneToken)
	case params.Command == cancelCommand:
		a.cancelVerifying(t.Property)
		return nil, nil
	case params.Command == walkCommand:
		return nil, s.startWalk(ctx, n, a, t.Property)
	}
	return nil, s.applyRewrite(ctx, n, a)
}

// modelOf returns the model with this main file, or else one that includes it, or nil.
func (n *snapshot) modelOf(u uri.URI) (found *analysis) {
	for _, a := range n.models {
		if file := a.file(pathOf(u)); file == a.tree.Main || file != nil && found == nil {
			found = a
		}
	}
	return found
}
