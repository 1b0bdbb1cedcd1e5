// Package lsp is the language server: lint as the user types, suggest on save, verify from a lens, and navigation.
//
// Notifications are handled in order, and each edit makes a new snapshot of the open documents.
// A request is answered from the snapshot of its moment, while later messages are read.
package lsp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"sync"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"golang.org/x/sync/semaphore"

	"github.com/chanopt/chanopt/internal/engine/result"
	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/internal/text/syntax"
	"github.com/chanopt/chanopt/suggest"
)

// Options are what the command line says.
type Options struct {
	Version string
	Input   syntax.Options // the editor's settings add to these
	Editor  int            // the id of its process, or 0
	// Limit gives a verification its time, which is unlimited if it is 0, and its memory.
	Limit func(ctx context.Context, timeout time.Duration, bytes int64) (_ context.Context, release func())
}

// ErrNoShutdown says that the editor sent exit, or ended, before shutdown, which the protocol calls a failure.
var ErrNoShutdown = errors.New("the editor ended the server without shutting it down")

type phase uint8

const (
	starting phase = iota
	running
	shutDown
)

type server struct {
	options Options
	suggest func(context.Context, *ast.File, suggest.Options) (*result.Advice, error)

	ctx      context.Context // ends with the server
	serving  context.Context // ends at shutdown, as do the requests that wait for the editor or for a verdict
	windDown context.CancelFunc
	conn     jsonrpc2.Conn
	exited   chan error
	turn     *semaphore.Weighted // of the verifications
	walker   sync.Mutex          // keeps the editor's cursor with the walk
	publisher
	progresses

	// Only the reading of messages, which is serial, touches these.
	phase    phase
	root     string
	snapshot *snapshot
	// These are closed once each request so far has been answered, and each but the last.
	answered, answeredBefore chan struct{}
}

// Serve answers an editor until it says exit or closes the input.
func Serve(ctx context.Context, in io.Reader, out io.Writer, o Options) error {
	return (&server{options: o, suggest: recommend}).serve(ctx, in, out)
}

func (s *server) serve(ctx context.Context, in io.Reader, out io.Writer) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s.ctx, s.exited, s.snapshot = ctx, make(chan error, 1), emptySnapshot(ctx)
	s.answered = make(chan struct{})
	close(s.answered)
	s.serving, s.windDown = context.WithCancel(ctx)
	s.turn = semaphore.NewWeighted(1)
	s.watchEditor(s.options.Editor)
	s.conn = jsonrpc2.NewConn(newStream(in, out, s.finishRequests), jsonrpc2.WithCodec(codec{}))
	s.conn.Go(ctx, s.guard(protocol.CancelHandler(s.handle)))
	select {
	case err := <-s.exited:
		return err
	case <-ctx.Done():
		return nil
	case <-s.conn.Done():
	}
	select {
	case err := <-s.exited:
		return err
	default:
		return s.conn.Err()
	}
}

// guard keeps a failure from ending the connection, as a panic or an error from a notification would.
func (s *server) guard(handler jsonrpc2.Handler) jsonrpc2.Handler {
	return func(ctx context.Context, request *jsonrpc2.Request) (result any, err error) {
		if request.IsCall() {
			// The library writes the answer after the handler has returned, and only then ends this context.
			written, before, all := ctx.Done(), s.answered, make(chan struct{})
			s.answeredBefore, s.answered = before, all
			go func() { <-before; <-written; close(all) }()
		}
		// The library recycles a request's context, and crashes if one derived from it still watches it then.
		ctx, isCall := context.WithoutCancel(ctx), request.IsCall()
		if bug := s.protect(func() { result, err = handler(ctx, request) }); bug != nil {
			result, err = nil, bug
		}
		if !isCall && err != nil {
			s.log(err.Error())
			return nil, nil
		}
		return result, err
	}
}

func (s *server) finishRequests() {
	s.windDown()
	<-s.answered
}

// protect turns a panic into an error, and logs its stack.
func (s *server) protect(work func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = jsonrpc2.Errorf(jsonrpc2.InternalError, "internal error, which is a bug in chanopt: %v", cause)
			s.log(fmt.Sprintf("%v\n%s", err, debug.Stack()))
		}
	}()
	work()
	return nil
}

func (s *server) log(message string) {
	s.notify(protocol.MethodWindowLogMessage, &protocol.LogMessageParams{Type: protocol.MessageTypeError, Message: message})
}

func (s *server) tell(message string) {
	s.notify(protocol.MethodWindowShowMessage, &protocol.ShowMessageParams{Type: protocol.MessageTypeInfo, Message: message})
}

// notify drops its error: a connection that cannot be written to ends by itself.
func (s *server) notify(method string, params any) {
	_ = s.conn.Notify(context.WithoutCancel(s.ctx), method, params)
}

// ask sends a request, and waits for the answer for as long as the editor is served.
func (s *server) ask(ctx context.Context, method string, params any) error {
	ctx, stop := endingWith(ctx, s.serving)
	defer stop()
	_, err := s.conn.Call(ctx, method, params, nil)
	return err
}

// endingWith returns a context that also ends when another does.
func endingWith(ctx, other context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	forget := context.AfterFunc(other, cancel)
	return ctx, func() { forget(); cancel() }
}

func (s *server) handle(ctx context.Context, request *jsonrpc2.Request) (any, error) {
	switch method := request.Method(); {
	case method == protocol.MethodExit && s.phase == shutDown:
		answered := s.answered
		go func() { <-answered; s.exit(nil) }()
		return nil, nil
	case method == protocol.MethodExit:
		s.exit(ErrNoShutdown)
		return nil, nil
	case !request.IsCall() && s.phase != running:
		return nil, nil
	case method == protocol.MethodInitialize && s.phase == starting:
		params, err := decode[protocol.InitializeParams](request)
		if err != nil {
			return nil, err
		}
		return s.initialize(params), nil
	case s.phase == starting:
		return nil, jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "initialize must come first")
	case s.phase == shutDown, method == protocol.MethodInitialize:
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidRequest, "it is too late for %s", method)
	case request.IsCall():
		return s.answer(ctx, request)
	}
	return nil, s.obey(request)
}

func (s *server) obey(request *jsonrpc2.Request) error {
	switch request.Method() {
	case protocol.MethodTextDocumentDidOpen:
		return notification(request, s.didOpen)
	case protocol.MethodTextDocumentDidChange:
		return notification(request, s.didChange)
	case protocol.MethodTextDocumentDidSave:
		return notification(request, s.didSave)
	case protocol.MethodTextDocumentDidClose:
		return notification(request, s.didClose)
	case protocol.MethodWorkspaceDidChangeConfiguration:
		return notification(request, s.didChangeConfiguration)
	case protocol.MethodWindowWorkDoneProgressCancel:
		return notification(request, s.cancelProgress)
	case protocol.MethodWorkspaceDidChangeWatchedFiles:
		s.advance(s.snapshot.next())
	}
	return nil
}

func (s *server) answer(ctx context.Context, request *jsonrpc2.Request) (any, error) {
	switch request.Method() {
	case protocol.MethodShutdown:
		s.windDown()
		s.phase = shutDown
		before := s.answeredBefore
		jsonrpc2.Async(ctx) // the editor may be unable to read until it has written
		<-before
		return nil, nil
	case protocol.MethodTextDocumentHover:
		return query(ctx, s, request, hover)
	case protocol.MethodTextDocumentDefinition:
		return query(ctx, s, request, definition)
	case protocol.MethodTextDocumentReferences:
		return query(ctx, s, request, references)
	case protocol.MethodTextDocumentDocumentSymbol:
		return query(ctx, s, request, documentSymbols)
	case protocol.MethodTextDocumentCompletion:
		return query(ctx, s, request, completion)
	case protocol.MethodTextDocumentCodeAction:
		return query(ctx, s, request, s.codeActions)
	case protocol.MethodTextDocumentCodeLens:
		s.lookAtTheDisk()
		return query(ctx, s, request, codeLenses)
	case protocol.MethodWorkspaceExecuteCommand:
		s.lookAtTheDisk()
		return fallible(ctx, s, request, s.execute)
	}
	return nil, jsonrpc2.Errorf(jsonrpc2.MethodNotFound, "chanopt does not serve %s", request.Method())
}

func decode[P any](request *jsonrpc2.Request) (*P, error) {
	params := new(P)
	if err := protocol.Unmarshal(request.Params(), params); err != nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "%s: %v", request.Method(), err)
	}
	return params, nil
}

func notification[P any](request *jsonrpc2.Request, obey func(*P) error) error {
	params, err := decode[P](request)
	if err != nil {
		return err
	}
	return obey(params)
}

func query[P, R any](ctx context.Context, s *server, request *jsonrpc2.Request, answer func(context.Context, *snapshot, *P) R) (any, error) {
	return fallible(ctx, s, request, func(ctx context.Context, n *snapshot, params *P) (any, error) { return answer(ctx, n, params), nil })
}

// fallible answers a request once the current snapshot has been analysed.
func fallible[P any](ctx context.Context, s *server, request *jsonrpc2.Request, answer func(context.Context, *snapshot, *P) (any, error)) (any, error) {
	params, err := decode[P](request)
	if err != nil {
		return nil, err
	}
	current := s.snapshot
	current.wanted.Add(1)
	defer current.release()
	jsonrpc2.Async(ctx)
	select {
	case <-ctx.Done():
		return nil, protocol.ErrRequestCancelled
	case <-current.settled:
	}
	if current.failure != nil {
		return nil, current.failure
	}
	return answer(ctx, current, params)
}

func (s *server) initialize(params *protocol.InitializeParams) *protocol.InitializeResult {
	s.phase, s.root = running, rootOf(params)
	can := abilitiesOf(params.Capabilities)
	s.snapshot.can = can
	s.watchEditor(int(said(params.ProcessID)))
	var actions protocol.CodeActionProvider = protocol.Boolean(true)
	if can.actionLiterals {
		actions = &protocol.CodeActionOptions{CodeActionKinds: []protocol.CodeActionKind{protocol.CodeActionKindQuickFix}}
	}
	if err := s.configure(params.InitializationOptions); err != nil {
		s.log(err.Error())
	}
	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "chanopt", Version: protocol.NewOptional(s.options.Version)},
		Capabilities: protocol.ServerCapabilities{
			PositionEncoding: protocol.PositionEncodingKindUTF16,
			TextDocumentSync: &protocol.TextDocumentSyncOptions{
				OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindFull), Save: protocol.Boolean(true),
			},
			HoverProvider:          protocol.Boolean(true),
			DefinitionProvider:     protocol.Boolean(true),
			ReferencesProvider:     protocol.Boolean(true),
			DocumentSymbolProvider: protocol.Boolean(true),
			CompletionProvider:     &protocol.CompletionOptions{TriggerCharacters: []string{"."}},
			CodeActionProvider:     actions,
			ExecuteCommandProvider: protocol.ExecuteCommandOptions{Commands: commandNames(), WorkDoneProgressOptions: protocol.WorkDoneProgressOptions{WorkDoneProgress: new(true)}},
			CodeLensProvider:       &protocol.CodeLensOptions{},
		},
	}
}

func (s *server) exit(err error) {
	select {
	case s.exited <- err:
	default:
	}
}
