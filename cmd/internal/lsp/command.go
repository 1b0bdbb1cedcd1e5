package lsp

import (
	"context"
	"encoding/json"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// docs/editors.md lists the commands.
const (
	rewriteCommand = "chanopt.rewrite"
)

var commandNames = []string{rewriteCommand}

// target is the one argument of a command.
type target struct {
	URI uri.URI `json:"uri"` // of a file of the model
}

func newCommand(title, name string, t target) protocol.Command {
	argument, _ := json.Marshal(t) // it has only texts and numbers
	return protocol.Command{Title: title, Command: name, Arguments: []protocol.LSPAny{argument}}
}

func refusal(format string, args ...any) error {
	return jsonrpc2.Errorf(jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed), format, args...)
}

func (s *server) execute(ctx context.Context, n *snapshot, params *protocol.ExecuteCommandParams) (any, error) {
	if !slices.Contains(commandNames, params.Command) {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "chanopt has no command %q", params.Command)
	}
	var t target
	if len(params.Arguments) != 1 || json.Unmarshal(params.Arguments[0], &t) != nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "%s takes one object, with the uri of a model", params.Command)
	}
	a := n.modelOf(t.URI)
	if a == nil {
		return nil, refusal("%s is not open", t.URI)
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
