//go:build !linux

package scriptedmodel

// Isolate calls run. Only Linux has network namespaces.
func Isolate(run func(isolated bool)) { run(false) }
