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
	// Role is a message's, and Type that of a block in its content.
	Role, Type string
	Content    json.RawMessage
}

func (messagesAPI) launch(_, home, prompt string) Launch {
	return Launch{
		Args: []string{"-p", prompt, "--permission-mode", "acceptEdits", "--allowedTools=Bash", "--output-format", "stream-json", "--verbose"},
		Env:  []string{"CLAUDE_CODE_MAX_RETRIES=0", "CLAUDE_CODE_TMPDIR=" + scratchIn(home)},
	}
}

func (c messagesAPI) route(path string, body []byte) (answer object, scripted bool) {
	request := parse[claudeRequest](body)
	if strings.HasSuffix(path, "/count_tokens") {
		answer = object{"input_tokens": 1}
	} else if !request.Stream {
		answer = c.message(0, request.Model)
		answer["content"], answer["stop_reason"] = []object{{"type": "text", "text": "ok"}}, "end_turn"
	}
	return answer, strings.HasSuffix(path, "/messages") && len(request.Tools) > 0
}

func (messagesAPI) news(body []byte) (messages, toolResults []string) {
	fromModel := func(m claudeMessage) bool { return m.Role == "assistant" }
	for _, message := range afterLast(parse[claudeRequest](body).Messages, fromModel) {
		messages = append(messages, agent.TextOf(message.Content, "\n"))
		for _, block := range parse[[]claudeMessage](message.Content) {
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
