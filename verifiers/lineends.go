package verifiers

import (
	"bytes"
	"context"
)

// withUnixLineEnds returns the files that git gave CRLF on this machine, as a checkout on Linux has them.
// A script that ends its lines in CRLF does not start in a container, while the base's copy does, so the work would get the blame.
func (w *Work) withUnixLineEnds(ctx context.Context) map[string][]byte {
	if w.repo == nil {
		return nil
	}
	names, _ := w.repo.ConvertedToCRLF(ctx) // without the list, the files are copied as they are
	files := map[string][]byte{}
	for _, name := range names {
		if content, err := w.disk.ReadFile(name); err == nil {
			files[name] = bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
		}
	}
	return files
}
