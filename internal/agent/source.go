package agent

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/klauspost/compress/zstd"

	"github.com/nuhuh-dev/nuhuh/internal/textfile"
)

// maxUnpacked bounds the temporary copy of a compressed transcript.
const maxUnpacked = 4 << 30

var errUnpacksTooLarge = fmt.Errorf("it unpacks to more than the limit of %d GiB", maxUnpacked>>30)

// source is a transcript file as UTF-8 text with one record a line.
type source struct {
	io.Reader
	file *os.File
	size int64
	// converted is set when Reader is not the file's own bytes.
	converted bool
	// statedSize is what a compressed file says that it unpacks to. One that was packed as a stream says nothing.
	statedSize uint64
	closers    []func()
}

func openSource(path string) (*source, error) {
	// Opening a pipe would wait for its writer, so look first.
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	s := &source{Reader: file, file: file, size: info.Size()}
	if err := s.convert(); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *source) convert() error {
	start := make([]byte, zstd.HeaderMaxSize)
	n, err := s.file.ReadAt(start, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	begins := func(prefix string) bool { return bytes.HasPrefix(start[:n], []byte(prefix)) }
	switch wide := textfile.UTF16(start[:n]); {
	case begins("\x28\xb5\x2f\xfd"):
		var header zstd.Header
		if header.Decode(start[:n]) == nil {
			s.statedSize = header.FrameContentSize
		}
		decoder, err := zstd.NewReader(s.file, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxRecord))
		if err != nil {
			return err
		}
		s.Reader, s.closers = decoder, append(s.closers, decoder.Close)
	case wide != nil:
		s.Reader = wide.NewDecoder().Reader(s.file)
	case (begins("{\n") || begins("{\r\n")) && s.size <= maxRecord:
		// A client may keep a session as one indented object.
		indented, err := io.ReadAll(s.file)
		if err != nil {
			return err
		}
		var line bytes.Buffer
		if json.Compact(&line, indented) != nil {
			line.Write(indented)
		}
		s.Reader = &line
	default:
		return nil
	}
	s.converted = true
	return nil
}

// seekable gives random access to the text. A converted file has to be read
// through for that, into a private temporary file that Close removes.
func (s *source) seekable() (io.ReaderAt, int64, error) {
	if !s.converted {
		return s.file, s.size, nil
	}
	if s.statedSize > maxUnpacked {
		return nil, 0, errUnpacksTooLarge
	}
	unpacked, err := os.CreateTemp("", "nuhuh-transcript-")
	if err != nil {
		return nil, 0, fmt.Errorf("unpacking it needs a writable temporary folder: %w", err)
	}
	// Where the system allows it, the name goes now, so that a kill leaves nothing.
	removed := os.Remove(unpacked.Name()) == nil
	s.closers = append(s.closers, func() {
		unpacked.Close()
		if !removed {
			os.Remove(unpacked.Name())
		}
	})
	size, err := io.Copy(unpacked, io.LimitReader(s.Reader, maxUnpacked+1))
	if err == nil && size > maxUnpacked {
		err = errUnpacksTooLarge
	}
	return unpacked, size, err
}

func (s *source) Close() {
	for _, closer := range s.closers {
		closer()
	}
	s.file.Close()
}
