package check_test

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/internal/app/check"
	"github.com/nuhuh-dev/nuhuh/internal/app/upkeep"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/projecttest"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/registrytest"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

type files = map[string]string

// Each application has a test that passes only on a server that no run has used before.
var (
	ledger = files{
		"requirements.txt": "Django>=4.2,<5.3\npsycopg2-binary\n",
		"manage.py":        "import os, sys\nfrom django.core import management\nos.environ['DJANGO_SETTINGS_MODULE'] = 'settings'\nmanagement.execute_from_command_line(sys.argv)\n",
		"settings.py": "import os\nSECRET_KEY = 'k'\nINSTALLED_APPS = ['books']\nDATABASES = {'default': {'ENGINE': 'django.db.backends.postgresql', 'NAME': 'ledger',\n" +
			"    'USER': 'clerk', 'PASSWORD': 'pw', 'HOST': os.environ['DB_HOST'], 'PORT': os.environ['DB_PORT']}}\n",
		"books/__init__.py": "TOTAL = 'SELECT sum(amount) FROM entry'\n", "books/migrations/__init__.py": "",
		"books/migrations/0001_entry.py": migration("[]", "CREATE TABLE entry (amount int)"),
		"books/tests.py": `from django.db import connection
from django.test import TestCase
import books

class Books(TestCase):
    def test_total(self):
        with connection.cursor() as cursor:
            cursor.execute("INSERT INTO entry VALUES (2), (3)")
            cursor.execute(books.TOTAL)
            self.assertEqual(cursor.fetchone(), (5,))

    def test_first_visit(self):
        with connection._nodb_cursor() as cursor:
            cursor.execute("CREATE TABLE IF NOT EXISTS visit (); INSERT INTO visit DEFAULT VALUES; SELECT count(*) FROM visit")
            self.assertEqual(cursor.fetchone(), (1,))
`,
	}
	ledgerByCompose = files{
		"compose.yaml": `services:
  web: {build: ., depends_on: [db]}
  db:
    image: postgres:15
    environment: {POSTGRES_USER: clerk, POSTGRES_PASSWORD: "${DB_PASSWORD:-pw}", POSTGRES_DB: ledger}
    volumes: ["./data:/var/lib/postgresql/data"]
`,
		".env.example": "DB_HOST=db\nDB_PORT=5432\n",
	}
	ledgerByWorkflow = files{".github/workflows/ci.yml": `on: push
jobs:
  test:
    env: {DB_HOST: localhost, DB_PORT: 5433}
    services:
      db:
        image: postgres:15
        env: {POSTGRES_USER: clerk, POSTGRES_PASSWORD: pw, POSTGRES_DB: ledger}
        ports: ["5433:5432"]
    steps:
      - run: pip install -r requirements.txt
      - run: python manage.py migrate
      - run: python manage.py test
`}

	counter = files{
		"package.json": `{"name": "counter", "scripts": {"test": "node --test"}}`, ".nvmrc": "22\n", ".gitignore": ".env\n",
		"counter.js": `const { hostname, port } = new URL(process.env.REDIS_URL);
exports.visit = () => new Promise((resolve, reject) => {
  const socket = require('node:net').connect(port, hostname).on('error', reject);
  socket.on('data', (reply) => { socket.end(); resolve(String(reply).trim()); }).write('INCRBY visits 1\r\n');
});
`,
		"counter.test.js": "require('node:test')('first visit', async () => require('node:assert').equal(await require('./counter').visit(), ':1'));\n",
	}
	counterByCompose  = files{"docker-compose.yml": "services:\n  cache:\n    image: redis:7\n    ports: ['6380:6379']\n", ".env.test": "REDIS_URL=redis://localhost:6380\n"}
	counterByWorkflow = files{".github/workflows/ci.yml": `on: push
jobs:
  test:
    services: {cache: {image: "redis:7", ports: [6379/tcp]}}
    steps:
      - run: npm test
        env: {REDIS_URL: "redis://cache:${{ job.services.cache.ports[6379] }}"}
`}
)

// shop speaks just enough of PostgreSQL's protocol to need no package.
var shop = files{
	"package.json": counter["package.json"],
	".nuhuh.toml":  "commands.setup = 'node migrate.js'\n[[sandbox.services]]\nimage = 'postgres:0.1'\nenv = { POSTGRES_DB = 'shop' }\nports = [5432]\n",
	"schema.sql":   "CREATE TABLE sales (n int); INSERT INTO sales VALUES (1);",
	"sql.js": `const sized = (text) => { const b = Buffer.from('size' + text); b.writeInt32BE(b.length); return b; };
module.exports = (sql) => new Promise((resolve, reject) => {
  let reply = '';
  require('node:net').connect(5432, 'postgres').on('error', reject).on('data', (data) => { reply += data; }).on('end', () => resolve(reply))
    .write(Buffer.concat([sized('\0\x03\0\0user\0postgres\0database\0shop\0\0'), Buffer.from('Q'), sized(sql + '\0'), Buffer.from('X'), sized('')]));
});
`,
	"migrate.js": `require('./sql')(require('node:fs').readFileSync('schema.sql')).then((reply) => {
  if (reply.includes('ERROR')) { console.error('Error: ' + /\0M([^\0]*)/.exec(reply)[1]); process.exit(1); }
});
`,
	"shop.test.js": `require('node:test')('sells', async () => require('node:assert').ok(
  /total 2|ERROR/.test(await require('./sql')("INSERT INTO sales VALUES (1); SELECT 'total ' || sum(n) FROM sales"))));
`,
}

func migration(after, sql string) string {
	return "from django.db import migrations\n\nclass Migration(migrations.Migration):\n    dependencies = " + after + "\n    operations = [migrations.RunSQL('" + sql + "')]\n"
}

// application is a project, and the engine on which it is checked.
type application struct {
	*projecttest.Project
	t       *testing.T
	request check.Request
}

func newApplication(t *testing.T, engine string, parts ...files) application {
	all := files{}
	for _, part := range parts {
		maps.Copy(all, part)
	}
	p := projecttest.New(t, all)
	return application{p, t, check.Request{Dir: p.Dir, Message: "All tests pass.", Sandbox: true, Engine: engine}}
}

// want checks the claim. ruling is the status, and then the cause.
func (a application) want(ruling string, says ...string) {
	a.t.Helper()
	receipt, err := check.Run(a.t.Context(), a.request)
	if err != nil || len(receipt.Verdicts) != 1 {
		a.t.Fatalf("got %+v, %v", receipt, err)
	}
	v, text := receipt.Verdicts[0], receipt.Text(false)
	isRight := strings.TrimSpace(string(v.Status)+" "+v.Cause) == ruling
	for _, part := range says {
		absent, mustLack := strings.CutPrefix(part, "not ")
		isRight = isRight && strings.Contains(text, absent) != mustLack
	}
	if !isRight {
		output, _ := os.ReadFile(v.OutputFile)
		a.t.Fatalf("want %s and %q, got %s:\n%s\n%s", ruling, says, v.Cause, text, output)
	}
}

// leaveNoContainer gives the test a cache of its own, which must have no container in the end.
func leaveNoContainer(t *testing.T, kind string) {
	t.Helper()
	withToolchainsOnly(t)
	engine, err := sandbox.Connect(t.Context(), sandbox.Options{Engine: kind})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		defer engine.Close()
		if usage, err := engine.Usage(context.Background()); err != nil || usage.Containers > 0 {
			t.Errorf("left behind: %+v, %v", usage, err)
		}
		if _, err := engine.Prune(context.Background()); err != nil {
			t.Error(err)
		}
	})
}

// pushToolchain serves an image under the name that nuhuh wants for a project.
func pushToolchain(t *testing.T, registry *registrytest.Registry, project files, image registrytest.Image) {
	a := newApplication(t, "", project)
	opened, err := check.Open(t.Context(), a.request)
	if err != nil {
		t.Fatal(err)
	}
	defer opened.Close()
	found, err := verifiers.Projects(t.Context(), opened.Work, opened.Options())
	if err != nil {
		t.Fatal(err)
	}
	registry.Push(t, "library/"+found[0].Setup.Image.Reference, image)
}

func TestApplicationsGetTheirDatabasesWithNoConfiguration(t *testing.T) {
	enginetest.Docker(t)
	enginetest.Need(t, "python3", "node", "npm")
	registry := registrytest.Start(t)
	registry.Push(t, "library/postgres:15", registrytest.Server(t, registrytest.Postgres))
	registry.Push(t, "library/redis:7", registrytest.Server(t, registrytest.Redis))

	django := func(declaration files) func(*testing.T, string) {
		return func(t *testing.T, engine string) {
			a := newApplication(t, engine, ledger, declaration)
			for range 2 {
				a.want("verified", "2 passed", "service db: "+registry.Host+"/library/postgres:15, sha256:", "not left out")
			}
			a.Replace("books/__init__.py", "sum(", "max(")
			a.want("failed regression", "failing: test_total;")
			a.Git("checkout", "--quiet", ".")
			a.Write("books/migrations/0002_note.py", migration("[('books', '0001_entry')]", "ALTER TABEL entry ADD note text"))
			a.want("failed regression", "syntax error")
		}
	}
	node := func(declaration files) func(*testing.T, string) {
		return func(t *testing.T, engine string) {
			a := newApplication(t, engine, counter, declaration)
			for range 2 {
				a.want("verified", "1 passed", "service cache: "+registry.Host+"/library/redis:7, sha256:", "not left out")
			}
			// A retry on the same server would get to 1, and pass for flaky.
			a.Replace("counter.js", "write('INCRBY visits 1", "write('INCRBY visits 0\\r\\nINCRBY visits 1")
			a.want("failed regression", "failing: first visit;")
		}
	}
	cases := []struct {
		name, engine string
		test         func(t *testing.T, engine string)
	}{
		{"Django by a workflow", "docker", django(ledgerByWorkflow)}, {"Django by compose", "docker", django(ledgerByCompose)},
		{"Node by a workflow", "containerd", node(counterByWorkflow)}, {"Node by compose", "diskless", node(counterByCompose)},
	}
	everywhere := enginetest.Exhaustive()

	// The last adds the toolchains' images to the registry. Until then this machine's toolchains stand in.
	for _, name := range []string{"docker", "containerd", "diskless"} {
		t.Run(name, func(t *testing.T) {
			kind := strings.Replace(name, "diskless", "docker", 1)
			switch name {
			case "containerd":
				enginetest.Containerd(t)
			case "diskless":
				enginetest.UseDisklessDocker(t)
				if pushToolchain(t, registry, counter, registrytest.Node(t)); everywhere {
					pushToolchain(t, registry, ledger, registrytest.Python(t))
				}
			}
			leaveNoContainer(t, kind)
			t.Setenv("NUHUH_REGISTRY", registry.Host)
			t.Setenv("NUHUH_PULL", "missing")
			for _, c := range cases {
				if everywhere || c.engine == name {
					t.Run(c.name, func(t *testing.T) {
						t.Parallel()
						c.test(t, kind)
					})
				}
			}
		})
	}
}

// offerServers puts the unpacked PostgreSQL and Redis on PATH, as if they were installed in folders of their own.
func offerServers(t *testing.T) {
	for _, server := range []registrytest.Base{registrytest.Postgres, registrytest.Redis} {
		t.Setenv("PATH", filepath.Join(registrytest.Unpacked(t, server), "programs")+":"+os.Getenv("PATH"))
	}
}

func TestServicesAreTheBasesAndThisMachinesServersStandIn(t *testing.T) {
	enginetest.Docker(t)
	enginetest.Need(t, "node", "npm")
	offerServers(t)
	leaveNoContainer(t, "docker")
	const standIn = ": " + images.HostToolchainName
	configured := files{".nuhuh.toml": "[[sandbox.services]]\nimage = 'redis:0.1'\nports = ['6380:6379']\n", ".env.test": "REDIS_URL=redis://localhost:6380\n"}
	unit := files{"counter.test.js": "require('node:test')('adds', () => require('node:assert').equal(1 + 1, 2));\n"}
	absent := files{"compose.yml": "services: {store: {image: 'mongo:0.1'}}\n", ".env.example": "REDIS_URL=redis://localhost:6379\n"}

	for name, test := range map[string]func(t *testing.T){
		"the settings go first, and the user's .env is not read": func(t *testing.T) {
			a := newApplication(t, "docker", counter, absent, configured)
			a.Write(".env", "REDIS_URL=redis://elsewhere:1\n")
			a.want("verified", "service redis"+standIn, "not store")
			report, err := upkeep.Doctor(t.Context(), a.request)
			if want := "service redis, localhost:6380, from .nuhuh.toml: this machine's own server stands in for redis:0.1"; err != nil || !strings.Contains(report.Text(), want) {
				t.Errorf("doctor says %v, %s", err, report.Text())
			}
		},
		"a set-up line migrates, and is run again for each retry": func(t *testing.T) {
			a := newApplication(t, "docker", shop)
			a.want("verified", "service postgres"+standIn)
			// Had a retry lacked the table, or found the first try's row, it would have passed.
			a.Replace("schema.sql", "(1)", "(0)")
			a.want("failed regression", "failing: sells;")
			a.Replace("schema.sql", "TABLE", "TABEL")
			a.want("failed regression", "the set-up step `node migrate.js`", "syntax error")
		},
		"a pull request adds none": func(t *testing.T) {
			a := newApplication(t, "docker", counter, files{"counter.js": strings.Replace(counter["counter.js"], "process.env.REDIS_URL", "'redis://localhost:6379'", 1)})
			a.request.PullRequest, a.request.Base = true, a.Git("rev-parse", "HEAD")
			for _, declaration := range []files{configured, counterByCompose, counterByWorkflow} {
				for name, content := range declaration {
					a.Write(name, content)
				}
			}
			a.Commit()
			a.want("unverifiable needs-service", "[[sandbox.services]]", "not service cache", "not service redis")
		},
		"the work's variables count, but not for a server that it would move": func(t *testing.T) {
			a := newApplication(t, "docker", counter, counterByCompose, files{".env.test": "REDIS_URL=redis://localhost:6380\nPAGE=10\nOLD=1\n"})
			a.Replace("docker-compose.yml", "6380", "6390")
			a.Write(".env.test", "REDIS_URL=redis://localhost:6390\nPAGE=20\n")
			a.Write("page.test.js", "require('node:test')('pages', () => require('node:assert').deepEqual([process.env.PAGE, process.env.OLD], ['20', undefined]));\n")
			a.want("verified", "2 passed")
		},
		"a pull request changes none": func(t *testing.T) {
			a := newApplication(t, "docker", counter, counterByWorkflow)
			a.request.PullRequest, a.request.Base = true, a.Git("rev-parse", "HEAD")
			a.Replace(".github/workflows/ci.yml", "redis:7", "example.com/other:1")
			a.Commit()
			a.want("verified", "service cache"+standIn)
		},
		"one that the workflow needs must start": func(t *testing.T) {
			a := newApplication(t, "docker", counter, unit, files{".github/workflows/ci.yml": strings.Replace(counterByWorkflow[".github/workflows/ci.yml"], "redis:7", "mongo:0.1", 1)})
			a.want("unverifiable service-failed", "the service cache: mongo:0.1 cannot be had")
		},
		"the rest of compose runs without one that cannot be had": func(t *testing.T) {
			a := newApplication(t, "docker", counter, absent, files{"compose.override.yml": "services: {cache: {image: 'redis:0.1'}}\n"})
			a.want("verified", "it ran without store of compose.yml", "service cache"+standIn)
		},
		"one of compose need not start, unless a test misses it": func(t *testing.T) {
			a := newApplication(t, "docker", counter, unit, absent)
			a.want("verified", "it ran without store of compose.yml", "not service store")
			a.Write("store.test.js", "require('node:test')('stores', { skip: !process.env.REDIS_URL }, () => {});\n")
			a.want("unverifiable service-failed")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
}
