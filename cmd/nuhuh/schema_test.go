package main

import (
	"os"
	"os/exec"
	"reflect"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/nuhuh-dev/nuhuh/internal/app/receipt"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/pullrequesttest"
)

// receiptSchema is the published schema, closed to the further fields that it allows later versions.
func receiptSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	text, err := os.ReadFile("../../docs/receipt.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	closed := strings.ReplaceAll(string(text), `"type": "object",`, `"type": "object", "additionalProperties": false,`)
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(closed))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("receipt.json", document); err != nil {
		t.Fatal(err)
	}
	return compiler.MustCompile("receipt.json")
}

func schemaError(t *testing.T, printed string) error {
	t.Helper()
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(printed))
	if err != nil {
		return err
	}
	return receiptSchema(t).Validate(value)
}

func requireReceiptSchema(t *testing.T, printed string) {
	t.Helper()
	if err := schemaError(t, printed); err != nil {
		t.Errorf("%v:\n%s", err, printed)
	}
}

func TestRealReceiptsFitTheSchema(t *testing.T) {
	t.Parallel()
	p := pullrequesttest.Open(t, pullrequesttest.Files{"a.txt": "a"}, pullrequesttest.Files{"empty.txt": ""}, "")
	nuhuh := func(args ...string) string {
		cmd := exec.CommandContext(t.Context(), "nuhuh", append(args, "--json")...)
		cmd.Dir, cmd.Env = p.Server, p.Env()
		out, _ := cmd.Output()
		return string(out)
	}
	printed := nuhuh("--base", p.Base, "--message", "I created `empty.txt`. I updated `a.txt`. I deleted `b.txt`. No references to `legacy` remain. "+
		"I set `API_URL` in `.env`. I committed the work and pushed it. All tests pass. The build succeeds. Lint is clean. The type check passes.")
	if strings.Count(printed, `"status"`) < 10 || !strings.Contains(printed, `"warnings"`) {
		t.Fatalf("got %s", printed)
	}
	for _, each := range []string{printed, nuhuh(), nuhuh("--message", "Hello.")} {
		requireReceiptSchema(t, each)
	}
	for old, wrong := range map[string]string{`"verified"`: `"passed"`, `"evidence"`: `"proof"`, `{"exitCode":1`: `{"exitCode":0`} {
		if schemaError(t, strings.Replace(printed, old, wrong, 1)) == nil {
			t.Errorf("the schema accepts %s", wrong)
		}
	}
}

func TestTheSchemaNamesEveryFieldOfTheReceipt(t *testing.T) {
	var compare func(kind reflect.Type, schema *jsonschema.Schema)
	compare = func(kind reflect.Type, schema *jsonschema.Schema) {
		switch {
		case schema.Ref != nil:
			compare(kind, schema.Ref)
		case kind.Kind() == reflect.Pointer:
			compare(kind.Elem(), schema)
		case kind.Kind() == reflect.Slice:
			compare(kind.Elem(), schema.Items2020)
		case kind.Kind() == reflect.Struct:
			for field := range kind.Fields() {
				name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
				if property := schema.Properties[name]; property != nil {
					compare(field.Type, property)
				} else if field.IsExported() && name != "-" {
					t.Errorf("the schema lacks %s.%s", kind, field.Name)
				}
			}
		}
	}
	compare(reflect.TypeFor[receipt.Receipt](), receiptSchema(t))
}
