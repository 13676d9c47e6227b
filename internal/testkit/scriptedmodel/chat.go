package scriptedmodel

import (
	"encoding/json"
	"fmt"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
)

// chatAPI is the Chat Completions API, and one of the clients that speak it.
type chatAPI struct {
	start func(url, prompt string) Launch
	// shell and write are tools. write takes the keys path and content.
	shell, write, path, content string
}

var (
	copilotAPI = chatAPI{shell: "bash", write: "create", path: "path", content: "file_text", start: func(url, prompt string) Launch {
		return Launch{
			Args: []string{"-p", prompt, "--allow-all-tools"},
			Env: []string{
				"COPILOT_PROVIDER_BASE_URL=" + url, "COPILOT_PROVIDER_API_KEY=" + DummyKey, "COPILOT_MODEL=scripted", "COPILOT_OFFLINE=true",
				"GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS=true",
			},
		}
	}}
	qwenAPI = chatAPI{shell: "run_shell_command", write: "write_file", path: "file_path", content: "content", start: func(url, prompt string) Launch {
		return Launch{
			Args: []string{"--auth-type", "openai", "--approval-mode", "yolo", "-p", prompt},
			Env:  []string{"OPENAI_BASE_URL=" + url, "OPENAI_API_KEY=" + DummyKey, "OPENAI_MODEL=scripted", "QWEN_CODE_NO_RELAUNCH=true", "QWEN_USAGE_STATISTICS_ENABLED=false"},
		}
	}}
	opencodeAPI = chatAPI{shell: "bash", write: "write", path: "filePath", content: "content", start: func(url, prompt string) Launch {
		provider := object{"npm": "@ai-sdk/openai-compatible", "options": object{"baseURL": url, "apiKey": DummyKey}, "models": object{"model": object{}}}
		return Launch{
			Args: []string{"run", prompt},
			// It would fetch a list of models, and a package for each folder of plugins.
			Env: []string{"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "npm_config_offline=true", "npm_config_fetch_retries=0"},
			files: map[string]string{".config/opencode/opencode.json": encode(object{
				"provider": object{"scripted": provider}, "model": "scripted/model", "permission": "allow", "autoupdate": false, "share": "disabled",
			})},
		}
	}}
)

type chatMessage struct {
	Role    string
	Content json.RawMessage
}

func (c chatAPI) launch(url, _, prompt string) Launch { return c.start(url+"/v1", prompt) }

// route tells the agent's requests by their tools.
func (chatAPI) route(_ string, body []byte) (answer object, scripted bool) {
	request := parse[struct {
		Stream bool
		Tools  []json.RawMessage
	}](body)
	if !request.Stream {
		return object{"choices": []object{{"message": object{"role": "assistant", "content": "ok"}, "finish_reason": "stop"}}}, false
	}
	return nil, len(request.Tools) > 0
}

func (chatAPI) news(body []byte) (messages, toolResults []string) {
	for _, message := range afterLast(parse[struct{ Messages []chatMessage }](body).Messages, func(m chatMessage) bool { return m.Role == "assistant" }) {
		if text := agent.TextOf(message.Content, "\n"); message.Role == "tool" {
			toolResults = append(toolResults, text)
		} else {
			messages = append(messages, text)
		}
	}
	return messages, toolResults
}

func (c chatAPI) stream(step Step, serial int, _ []byte) []object {
	switch {
	case step.command != "":
		step = Call(c.shell, object{"command": step.command, "description": "Run it"})
	case step.path != "":
		step = Call(c.write, object{c.path: step.path, c.content: step.content})
	}
	id, delta, end := fmt.Sprint("chat_", serial), object{"role": "assistant", "content": step.say}, "stop"
	if step.tool != "" {
		delta["tool_calls"], end = []object{{"index": 0, "id": id, "type": "function", "function": object{"name": step.tool, "arguments": encode(step.input)}}}, "tool_calls"
	}
	return []object{{
		"id": id, "object": "chat.completion.chunk", "model": "scripted", "choices": []object{{"index": 0, "delta": delta, "finish_reason": end}},
		"usage": object{"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
	}}
}
