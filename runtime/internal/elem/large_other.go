//go:build !linux

package elem

func adviseHuge([]byte) {}
