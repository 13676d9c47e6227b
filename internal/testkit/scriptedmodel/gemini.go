package scriptedmodel

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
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

func (g generateAPI) launch(url, home, prompt string) (Launch, error) {
	return Launch{
		// Naming a model spares the request that would choose one.
		Args: []string{"-p", prompt, "--model", "gemini-2.5-pro", "--approval-mode", "yolo"},
		Env:  []string{"GOOGLE_GEMINI_BASE_URL=" + url, "GEMINI_API_KEY=" + DummyKey, "GEMINI_CLI_TRUST_WORKSPACE=true"},
	}, g.configure(filepath.Join(home, ".gemini", "settings.json"))
}

// configure names the way to sign in, without which the client refuses another
// base URL. Hooks that are already in the file stay.
func (generateAPI) configure(path string) error {
	settings := object{}
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &settings)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("read %s: %w", path, err)
	}
	settings["security"] = object{"auth": object{"selectedType": "gemini-api-key"}}
	settings["privacy"] = object{"usageStatisticsEnabled": false}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(encode(settings)), 0o600)
}

func (g generateAPI) aside(path string, _ []byte) object {
	switch {
	case strings.HasSuffix(path, ":countTokens"):
		return object{"totalTokens": 1}
	case strings.HasSuffix(path, ":generateContent"):
		return g.response(object{"text": "{}"})
	}
	return nil
}

func (generateAPI) scripted(path string, _ []byte) bool {
	return strings.HasSuffix(path, ":streamGenerateContent")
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
