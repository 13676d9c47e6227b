package scriptedmodel

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/agent/codex"
)

// responsesAPI is Codex and the Responses API.
type responsesAPI struct{}

type codexRequest struct {
	Tools []codexTool
	Input []codexItem
}

type codexItem struct {
	Type, Role      string
	Content, Output json.RawMessage
	Tools           []codexTool
}

// codexTool is a tool, or a namespace of them.
type codexTool struct {
	Name  string
	Tools []codexTool
}

func (responsesAPI) launch(url, _, prompt string) Launch {
	args := append(codex.Client.Unattended.Args(url+"/v1"), "--skip-git-repo-check", "-c", "model_providers.bench.request_max_retries=0", "-c", "model_providers.bench.stream_max_retries=0", prompt)
	return Launch{Args: args, files: map[string]string{".codex/.keep": ""}}
}

func (responsesAPI) route(path string, _ []byte) (answer object, scripted bool) {
	return nil, strings.HasSuffix(path, "/responses")
}

func (responsesAPI) news(body []byte) (messages, toolResults []string) {
	fromModel := func(item codexItem) bool { return item.Role == "assistant" || strings.HasSuffix(item.Type, "_call") }
	for _, item := range afterLast(parse[codexRequest](body).Input, fromModel) {
		messages = append(messages, agent.TextOf(item.Content, "\n"))
		if item.Output != nil {
			toolResults = append(toolResults, agent.TextOf(item.Output, "\n"))
		}
	}
	return messages, toolResults
}

func (c responsesAPI) stream(step Step, serial int, body []byte) []object {
	id := fmt.Sprint("scripted_", serial)
	item := object{
		"type": "message", "id": "msg_" + id, "role": "assistant", "phase": "final_answer",
		"content": []object{{"type": "output_text", "text": step.say}},
	}
	switch {
	case step.tool != "":
		namespace, tool, _ := strings.Cut(step.tool, ".")
		item = object{"type": "function_call", "call_id": "call_" + id, "namespace": namespace, "name": tool, "arguments": encode(step.input)}
	case step.command != "":
		item = c.call(id, "exec_command", object{"cmd": step.command, "yield_time_ms": 30000}, body)
	case step.path != "":
		patch := "*** Begin Patch\n*** Add File: " + step.path + "\n"
		for line := range strings.Lines(step.content) {
			patch += "+" + strings.TrimSuffix(line, "\n") + "\n"
		}
		item = c.call(id, "apply_patch", patch+"*** End Patch\n", body)
	}
	return []object{
		{"type": "response.created", "response": object{"id": "resp_" + id}},
		{"type": "response.output_item.done", "output_index": 0, "item": item},
		{"type": "response.completed", "response": object{"id": "resp_" + id, "usage": object{"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}}},
	}
}

func (responsesAPI) call(id, tool string, input any, body []byte) object {
	request := parse[codexRequest](body)
	for _, item := range request.Input {
		request.Tools = append(request.Tools, item.Tools...)
	}
	// Some models are offered a single tool, whose JavaScript calls the others.
	if !offers(request.Tools, tool) && offers(request.Tools, "exec") {
		tool, input = "exec", fmt.Sprintf("text(await tools.%s(%s));", tool, encode(input))
	}
	if text, freeForm := input.(string); freeForm {
		return object{"type": "custom_tool_call", "call_id": "call_" + id, "name": tool, "input": text}
	}
	return object{"type": "function_call", "call_id": "call_" + id, "name": tool, "arguments": encode(input)}
}

func offers(tools []codexTool, name string) bool {
	return slices.ContainsFunc(tools, func(tool codexTool) bool { return tool.Name == name || offers(tool.Tools, name) })
}
