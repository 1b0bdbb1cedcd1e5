// Package release says which version of chanopt this is.
package release

import (
	"cmp"
	"runtime/debug"
)

const module = "github.com/chanopt/chanopt"

// version is set by the linker in a release.
var version string

// Version is that of chanopt, also within another program that uses it as a library.
func Version() string {
	built := ""
	if info, known := debug.ReadBuildInfo(); known {
		for _, m := range append([]*debug.Module{&info.Main}, info.Deps...) {
			if m.Path == module {
				built = m.Version
			}
		}
	}
	return cmp.Or(version, built, "(devel)")
}
