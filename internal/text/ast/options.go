package ast

// ReadOptions say how to read a model.
type ReadOptions struct {
	Defines     []string          // NAME or NAME=VALUE
	Undefines   []string          // applied after Defines
	IncludeDirs []string          // searched after the folder of the including file
	Formulas    []string          // more ltl properties, read after the model
	ClaimFiles  []string          // files with more never claims, read after the model
	Overlay     map[string][]byte // unsaved text by path, read in place of the files
	// Alone lets #include and __has_include find no file.
	Alone bool
	// ExplicitSemicolons reads as spin -o7 does: a line end separates nothing.
	ExplicitSemicolons bool
	// Halt, if set, is asked now and then while a large model is read and resolved. Its error ends the work.
	Halt func() error
}
