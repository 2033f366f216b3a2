package elem

import "syscall"

// adviseHuge is only advice, so its failure is of no account.
func adviseHuge(b []byte) { _ = syscall.Madvise(b, syscall.MADV_HUGEPAGE) }
