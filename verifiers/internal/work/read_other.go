//go:build !unix

package work

// readEach hands over each file in one folder.
func (p *Project) readEach(_ string, files []string, _ []byte, use func(name string, data []byte)) {
	for _, name := range files {
		if data, err := p.Read(name, MaxFileBytes); err == nil {
			use(name, data)
		}
	}
}
