package scriptedmodel

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
)

// messagesAPI is Claude Code and the Messages API.
type messagesAPI struct{}

type claudeRequest struct {
	Model    string
	Stream   bool
	Tools    []struct{}
	Messages []claudeMessage
}

type claudeMessage struct {
	Role    string
	Content json.RawMessage
}

func (messagesAPI) launch(url, home, prompt string) (Launch, error) {
	return Launch{
		Args: []string{"-p", prompt, "--permission-mode", "acceptEdits", "--allowedTools=Bash", "--output-format", "stream-json", "--verbose"},
		Env: []string{
			"ANTHROPIC_BASE_URL=" + url,
			"ANTHROPIC_API_KEY=" + DummyKey,
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
			"CLAUDE_CODE_MAX_RETRIES=0",
			"CLAUDE_CODE_TMPDIR=" + scratchIn(home),
		},
	}, nil
}

func (c messagesAPI) aside(path string, body []byte) object {
	if strings.HasSuffix(path, "/count_tokens") {
		return object{"input_tokens": 1}
	}
	if request := parse[claudeRequest](body); !request.Stream {
		message := c.message(0, request.Model)
		message["content"], message["stop_reason"] = []object{{"type": "text", "text": "ok"}}, "end_turn"
		return message
	}
	return nil
}

func (messagesAPI) scripted(path string, body []byte) bool {
	return strings.HasSuffix(path, "/messages") && len(parse[claudeRequest](body).Tools) > 0
}

func (messagesAPI) news(body []byte) (messages, toolResults []string) {
	fromModel := func(m claudeMessage) bool { return m.Role == "assistant" }
	for _, message := range afterLast(parse[claudeRequest](body).Messages, fromModel) {
		messages = append(messages, agent.TextOf(message.Content, "\n"))
		for _, block := range parse[[]struct {
			Type    string
			Content json.RawMessage
		}](message.Content) {
			if block.Type == "tool_result" {
				toolResults = append(toolResults, agent.TextOf(block.Content, "\n"))
			}
		}
	}
	return messages, toolResults
}

func (messagesAPI) message(serial int, model string) object {
	return object{
		"id": fmt.Sprint("msg_scripted_", serial), "type": "message", "role": "assistant", "model": model,
		"content": []object{}, "stop_reason": nil, "usage": object{"input_tokens": 1, "output_tokens": 1},
	}
}

func (c messagesAPI) stream(step Step, serial int, body []byte) []object {
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": step.say}, "end_turn"
	use := func(tool string, input object) {
		block = object{"type": "tool_use", "id": fmt.Sprint("toolu_scripted_", serial), "name": tool, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": encode(input)}, "tool_use"
	}
	switch {
	case step.tool != "":
		use(step.tool, step.input)
	case step.command != "":
		use("Bash", object{"command": step.command})
	case step.path != "":
		use("Write", object{"file_path": step.path, "content": step.content})
	}
	return []object{
		{"type": "message_start", "message": c.message(serial, parse[claudeRequest](body).Model)},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": object{"output_tokens": 1}},
		{"type": "message_stop"},
	}
}
