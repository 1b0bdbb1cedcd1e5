package store

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/chanopt/chanopt/internal/base/budget"
)

const (
	chunkBits = 11
	chunkSize = 1 << chunkBits
)

// Column is an array by ID that grows without being copied, so that it never needs twice its
// memory. Goroutines may grow it, and use different entries, at once.
type Column[T any] struct {
	account *budget.Account
	growing sync.Mutex
	chunks  atomic.Pointer[[]*[chunkSize]T]
}

// NewColumn returns an empty column that draws on the account.
func NewColumn[T any](account *budget.Account) *Column[T] {
	c := &Column[T]{account: account}
	c.chunks.Store(new([]*[chunkSize]T))
	return c
}

// At returns an entry that Grow has made room for.
func (c *Column[T]) At(id ID) *T { return &(*c.chunks.Load())[id>>chunkBits][id%chunkSize] }

// Grow makes room for all entries up to this one. They start as zero.
func (c *Column[T]) Grow(id ID) error {
	if int(id>>chunkBits) < len(*c.chunks.Load()) {
		return nil
	}
	return c.addChunks(id)
}

func (c *Column[T]) addChunks(id ID) error {
	c.growing.Lock()
	defer c.growing.Unlock()
	chunks := *c.chunks.Load()
	for int(id>>chunkBits) >= len(chunks) {
		var entry T
		if err := c.account.Reserve(chunkSize * int64(unsafe.Sizeof(entry))); err != nil {
			return err
		}
		chunks = append(chunks, (*[chunkSize]T)(written(make([]T, chunkSize))))
	}
	c.chunks.Store(&chunks)
	return nil
}

// written writes to new memory before anything reads it. A page that is read first takes two
// faults, and the second interrupts the other cores.
func written[S ~[]T, T any](memory S) S {
	clear(memory)
	return memory
}

// Stack is a stack whose memory is accounted for. It is for one goroutine.
type Stack[T any] struct {
	column *Column[T]
	length ID
}

// NewStack returns an empty stack that draws on the account.
func NewStack[T any](account *budget.Account) *Stack[T] {
	return &Stack[T]{column: NewColumn[T](account)}
}

// Len returns the number of entries.
func (s *Stack[T]) Len() int { return int(s.length) }

// At returns the i-th entry from the bottom.
func (s *Stack[T]) At(i int) *T { return s.column.At(ID(i)) }

// Top returns the last entry.
func (s *Stack[T]) Top() *T { return s.column.At(s.length - 1) }

// Push adds an entry.
func (s *Stack[T]) Push(entry T) error {
	if err := s.column.Grow(s.length); err != nil {
		return err
	}
	*s.column.At(s.length) = entry
	s.length++
	return nil
}

// Pop removes the last entry and returns it.
func (s *Stack[T]) Pop() T {
	s.length--
	return *s.column.At(s.length)
}

// Truncate keeps the first n entries.
func (s *Stack[T]) Truncate(n int) { s.length = ID(n) }
