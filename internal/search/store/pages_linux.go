package store

import (
	"syscall"
	"unsafe"
)

// preferHugePages spares a large index, which is read at random, most misses of the processor's
// cache of addresses. It is only advice, so a refusal does not matter.
func preferHugePages(x index) {
	const reach = 8 << 20 // about what that cache covers in small pages
	if bytes := 4 * len(x); bytes > reach {
		_ = syscall.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(&x[0])), bytes), syscall.MADV_HUGEPAGE)
	}
}
