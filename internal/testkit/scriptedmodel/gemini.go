package scriptedmodel

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"strings"
)

// generateAPI is Gemini CLI and the generateContent API.
type generateAPI struct{}

type geminiContent struct {
	Role  string
	Parts []struct {
		Text             string
		FunctionResponse *struct {
			Response struct{ Output, Error string }
		}
	}
}

func (generateAPI) launch(_, home, prompt string) Launch {
	// Without a way to sign in, the client refuses another base URL. Hooks that are already in the file stay.
	const name = ".gemini/settings.json"
	old, _ := os.ReadFile(filepath.Join(home, name))
	settings := object{"security": object{"auth": object{"selectedType": "gemini-api-key"}}, "privacy": object{"usageStatisticsEnabled": false}}
	maps.Copy(settings, parse[object](old))
	return Launch{
		// Naming a model spares the request that would choose one.
		Args:  []string{"-p", prompt, "--model", "gemini-2.5-pro", "--approval-mode", "yolo"},
		files: map[string]string{name: encode(settings)},
	}
}

func (g generateAPI) route(path string, _ []byte) (answer object, scripted bool) {
	answers := map[string]object{"countTokens": {"totalTokens": 1}, "generateContent": g.response(object{"text": "{}"})}
	_, method, _ := strings.Cut(path, ":")
	return answers[method], method == "streamGenerateContent"
}

func (generateAPI) news(body []byte) (messages, toolResults []string) {
	fromModel := func(content geminiContent) bool { return content.Role == "model" }
	for _, content := range afterLast(parse[struct{ Contents []geminiContent }](body).Contents, fromModel) {
		for _, part := range content.Parts {
			if result := part.FunctionResponse; result != nil {
				toolResults = append(toolResults, cmp.Or(result.Response.Output, result.Response.Error))
			} else {
				messages = append(messages, part.Text)
			}
		}
	}
	return messages, toolResults
}

func (g generateAPI) stream(step Step, _ int, _ []byte) []object {
	part := object{"text": step.say}
	switch {
	case step.tool != "":
		part = object{"functionCall": object{"name": step.tool, "args": step.input}}
	case step.command != "":
		part = object{"functionCall": object{"name": "run_shell_command", "args": object{"command": step.command}}}
	case step.path != "":
		part = object{"functionCall": object{"name": "write_file", "args": object{"file_path": step.path, "content": step.content}}}
	}
	return []object{g.response(part)}
}

func (generateAPI) response(part object) object {
	return object{
		"candidates":    []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2},
	}
}
