//go:build !unix

package filetree

const canStamp = false

func stamp(string) Stamp { return Stamp{} }
