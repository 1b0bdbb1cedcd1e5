package lsp

import (
	"context"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/chanopt/chanopt/internal/text/source"
)

const keywords = `active assert atomic bit bool break byte chan d_step do else empty enabled eval false fi for full
get_priority goto hidden if in init inline int len local ltl mtype nempty never nfull notrace np_ od of pc_value pid
printf printm priority proctype provided return run select set_priority short show skip timeout trace true typedef
unless unsigned xr xs _last _nr_pr _pid _priority`

var completionKinds = map[protocol.SymbolKind]protocol.CompletionItemKind{
	variableKind: protocol.CompletionItemKindVariable,
	fieldKind:    protocol.CompletionItemKindField,
	mtypeKind:    protocol.CompletionItemKindEnumMember,
	typedefKind:  protocol.CompletionItemKindStruct,
	proctypeKind: protocol.CompletionItemKindClass,
	inlineKind:   protocol.CompletionItemKindFunction,
	macroKind:    protocol.CompletionItemKindConstant,
	labelKind:    protocol.CompletionItemKindReference,
}

// completion goes by the text before the cursor, because the statement being typed seldom parses.
func completion(_ context.Context, n *snapshot, params *protocol.CompletionParams) []protocol.CompletionItem {
	items, offered := []protocol.CompletionItem{}, map[string]bool{}
	offer := func(item protocol.CompletionItem) {
		if !offered[item.Label] {
			offered[item.Label], items = true, append(items, item)
		}
	}
	for _, c := range n.cursorsAt(params.TextDocumentPositionParams) {
		symbols, withKeywords := c.candidates()
		for _, s := range symbols {
			offer(protocol.CompletionItem{Label: s.name, Kind: n.can.completionKind(s.kind), Detail: protocol.NewOptional(s.detail)})
		}
		for keyword := range strings.FieldsSeq(keywords) {
			if withKeywords {
				offer(protocol.CompletionItem{Label: keyword, Kind: protocol.CompletionItemKindKeyword})
			}
		}
	}
	return items
}

func (c cursor) candidates() (symbols []*symbol, withKeywords bool) {
	x, file := c.names(), c.at.File
	if x.inComment(c.at) {
		return nil, false
	}
	before := strings.TrimRight(file.Text[:wordAround(file, c.at.Start).Start], " \t")
	if strings.HasSuffix(before, ".") && !strings.HasSuffix(before, "..") {
		return c.fieldsOf(len(before) - 1), false
	}
	only := func(wanted func(*symbol) bool) []*symbol {
		return slices.DeleteFunc(x.visible(c.at), func(s *symbol) bool { return !wanted(s) })
	}
	switch wordAround(file, len(before)).Text() {
	case "run":
		return only(func(s *symbol) bool { return s.kind == proctypeKind }), false
	case "goto":
		return only(func(s *symbol) bool { return s.kind == labelKind }), false
	case "xr", "xs":
		return only(func(s *symbol) bool { return s.typeName == "chan" }), false
	}
	return only(func(s *symbol) bool { return s.kind != labelKind }), true
}

// fieldsOf returns the fields of the reference that ends at an offset, such as a[i].b.
func (c cursor) fieldsOf(end int) []*symbol {
	x := c.names()
	candidates := x.visible(c.at)
	for _, name := range slices.Backward(pathBefore(c.at.File, end)) {
		i := slices.IndexFunc(candidates, func(s *symbol) bool { return s.name == name })
		if i < 0 {
			return nil
		}
		typedef := x.lookUp(candidates[i].typeName, c.at)
		if typedef == nil || typedef.kind != typedefKind {
			return nil
		}
		candidates = typedef.children
	}
	return candidates
}

// pathBefore returns the names of the reference that ends at an offset, last first.
func pathBefore(file *source.File, end int) []string {
	var names []string
	for {
		for depth := 0; end > 0 && (depth > 0 || file.Text[end-1] == ']'); end-- {
			depth += strings.Count(file.Text[end-1:end], "]") - strings.Count(file.Text[end-1:end], "[")
		}
		start := wordAround(file, end).Start
		if names = append(names, file.Text[start:end]); start == 0 || file.Text[start-1] != '.' {
			return names
		}
		end = start - 1
	}
}
