package check

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/agent/clients"
	"github.com/nuhuh-dev/nuhuh/internal/redact"
	"github.com/nuhuh-dev/nuhuh/internal/textfile"
)

// Source says where a message comes from. With nothing set, that is the project's latest session.
type Source struct {
	Text *string
	// File is a path, or "-" for Stdin.
	File  string
	Stdin io.Reader
	// Transcript gives the session, and the message too unless Text or File does.
	Transcript string
}

// Read returns the message, and the session if there is one. What a session said in plan mode claims nothing, and is left out.
func (s Source) Read(ctx context.Context, dir string) (message string, session *agent.Session, err error) {
	switch {
	case s.Transcript != "":
		session, err = clients.All().Open(s.Transcript)
	case s.Text == nil && s.File == "":
		var root string
		if dir, root, err = Locate(dir); err == nil {
			session, err = clients.All().Latest(ctx, dir, root)
		}
	}
	switch {
	case err != nil:
		return "", nil, err
	case s.Text != nil:
		message, err = decodeMessage([]byte(*s.Text))
	case s.File != "":
		message, err = s.readFile()
	case !session.Planning():
		message, err = session.LastMessage()
	}
	return message, session, err
}

func (s Source) readFile() (string, error) {
	input := s.Stdin
	if s.File != "-" {
		file, err := os.Open(s.File)
		if err != nil {
			return "", fmt.Errorf("cannot read the message (%w); give --message-file a text file, or - for standard input", err)
		}
		defer file.Close()
		input = file
	}
	data, err := io.ReadAll(io.LimitReader(input, maxMessageBytes+1))
	if err != nil {
		return "", fmt.Errorf("cannot read the message (%w); give --message-file a text file, or - for standard input", err)
	}
	return decodeMessage(data)
}

func decodeMessage(data []byte) (string, error) {
	switch {
	case len(data) > maxMessageBytes:
		return "", errMessageTooLarge
	case !textfile.Legible(data):
		return "", errors.New("the message is not text in UTF-8, Latin-1 or UTF-16 with a byte-order mark; save it as UTF-8")
	}
	// A reply that was piped from a terminal program may be in colour, and a code would join the word after it.
	return redact.Plain(string(textfile.Decode(data))), nil
}
