//go:build !linux

package zarr

// exchange makes two folders change places.
func exchange(a, b string) error { return swapByRenames(a, b) }
