package work

import (
	"bytes"
	"context"
	"path"
	"runtime"
	"slices"
	"sync"

	"github.com/nuhuh-dev/nuhuh/internal/textfile"
)

// Holders maps each of texts to those of files that contain it, in their order. It passes over
// links, and files that cannot be read or are over MaxFileBytes.
func (p *Project) Holders(ctx context.Context, files, texts []string) map[string][]string {
	var readers sync.WaitGroup
	shares := slices.Collect(slices.Chunk(files, len(files)/runtime.GOMAXPROCS(0)+1))
	found := make([]map[string][]string, len(shares))
	for i, share := range shares {
		readers.Go(func() { found[i] = p.search(ctx, share, texts) })
	}
	readers.Wait()
	all := map[string][]string{}
	for _, part := range found {
		for text, names := range part {
			all[text] = append(all[text], names...)
		}
	}
	return all
}

// readBuffers are kept, as a search in batches would else spend its time clearing new ones.
var readBuffers = sync.Pool{New: func() any { return new([MaxFileBytes + 1]byte) }}

// search opens each folder once: finding a file from the root takes longer than reading it.
func (p *Project) search(ctx context.Context, files, texts []string) map[string][]string {
	buffer := readBuffers.Get().(*[MaxFileBytes + 1]byte)
	defer readBuffers.Put(buffer)
	found := map[string][]string{}
	for len(files) > 0 && ctx.Err() == nil {
		dir, count := path.Dir(files[0]), 1
		for count < len(files) && path.Dir(files[count]) == dir {
			count++
		}
		p.readEach(dir, files[:count], buffer[:], func(name string, data []byte) {
			if len(data) > MaxFileBytes {
				return
			}
			if textfile.UTF16(data) != nil {
				data = textfile.Decode(data)
			}
			for _, text := range texts {
				if bytes.Contains(data, []byte(text)) {
					found[text] = append(found[text], name)
				}
			}
		})
		files = files[count:]
	}
	return found
}
