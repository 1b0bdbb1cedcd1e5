// Package source holds the text that users wrote and positions in it.
package source

import "fmt"

// Position is a place in a file. Line and Column count from 1.
type Position struct {
	File         string
	Line, Column int
}

func (p Position) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }

// Span is the stretch of source that a node came from. The zero Span is nowhere.
type Span struct {
	position Position
	text     string
}

// Position returns where the span starts.
func (s Span) Position() Position { return s.position }

// Text returns what the user wrote there.
func (s Span) Text() string { return s.text }
