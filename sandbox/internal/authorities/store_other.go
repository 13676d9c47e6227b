//go:build !windows

package authorities

func rootStore() [][]byte { return nil }
