package integrity

import (
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/manifest"
)

const nodeModules = `assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns domain events fs http http2 https inspector module net os
	path perf_hooks process punycode querystring readline repl stream string_decoder timers tls tty url util v8 vm wasi worker_threads zlib bun vscode electron k6 @jest/globals`

const pythonModules = `abc aifc annotationlib argparse array ast asynchat asyncio asyncore atexit audioop base64 bdb binascii bisect builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd
	code codecs codeop collections colorsys compileall compression concurrent configparser contextlib contextvars copy copyreg crypt csv ctypes curses dataclasses datetime
	dbm decimal difflib dis distutils doctest email encodings ensurepip enum errno faulthandler fcntl filecmp fileinput fnmatch fractions ftplib functools gc genericpath
	getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac html http imaplib imghdr imp importlib inspect io ipaddress itertools json keyword lib2to3 linecache
	locale logging lzma mailbox mailcap marshal math mimetypes mmap modulefinder msilib msvcrt multiprocessing netrc nis nntplib nt ntpath nturl2path numbers opcode operator
	optparse os ossaudiodev pathlib pdb pickle pickletools pipes pkgutil platform plistlib poplib posix posixpath pprint profile pstats pty pwd py_compile pyclbr pydoc
	pydoc_data pyexpat queue quopri random re readline reprlib resource rlcompleter runpy sched secrets select selectors shelve shlex shutil signal site smtpd smtplib sndhdr
	socket socketserver spwd sqlite3 sre_compile sre_constants sre_parse ssl stat statistics string stringprep struct subprocess sunau symtable sys sysconfig syslog tabnanny
	tarfile telnetlib tempfile termios textwrap threading time timeit tkinter token tokenize tomllib trace traceback tracemalloc tty turtle types typing unicodedata unittest
	urllib uu uuid venv warnings wave weakref webbrowser winreg winsound wsgiref xdrlib xml xmlrpc zipapp zipfile zipimport zlib zoneinfo`

// pythonProviders adds to manifest.Distribution a word of the other packages that supply a module or bring it along.
const pythonProviders = `google=grpc Crypto=pycrypto MySQLdb=mysql bson=mongo starlette=fastapi pydantic=fastapi anyio=fastapi werkzeug=flask
	jinja2=flask click=flask click=typer markupsafe=flask botocore=boto urllib3=requests numpy=pandas`

// findUndeclaredImports reports a new import of a package that a fresh clone would lack.
// In the other languages, the compiler refuses such an import.
func (a *additions) findUndeclaredImports(f *sourceFile) {
	seen := map[string]bool{}
	for i := range f.tokens {
		name := f.importedAt(i)
		if name == "" || seen[name] || !a.isNew(f, i) {
			continue
		}
		seen[name] = true
		if !a.isDeclared(f, name) && !a.hasModule(strings.TrimPrefix(name, "@")) && !a.wasImported(f, name) && a.searches <= maxSearches {
			a.warn(ImportUndeclared, f, i, "imports %s, which no manifest declares", quote(name))
		}
	}
}

// importedAt returns the package that the import at i needs, or "" if it is optional, relative or part of the language.
func (f *sourceFile) importedAt(i int) (name string) {
	switch t := f.tokens[i]; {
	case f.lang == python && t.first && oneOf(f.at(i), "import", "from") && f.is(i+1, word):
		if name = f.at(i + 1); name[0] == '_' || listed(name, pythonModules) || listed(name, "pytest pip setuptools pkg_resources typing_extensions") || strings.Contains(f.source, "# /// script") {
			return ""
		}
	case f.lang == javaScript && t.kind == quoted && (oneOf(f.at(i-1), "from", "import") || f.at(i-1) == "(" && f.at(i+1) == ")" && oneOf(f.at(i-2), "require", "import")):
		parts := strings.SplitN(t.text, "/", 3)
		if name = parts[0]; strings.HasPrefix(name, "@") && len(name) > 1 && len(parts) > 1 {
			name += "/" + parts[1]
		}
		if len(name) < 2 || name[0] == '.' || strings.ContainsAny(name, ":#~$! {") || listed(name, nodeModules) {
			return ""
		}
	default:
		return ""
	}
	for open := f.tokens[i].parent; open >= 0; open = f.tokens[open].parent {
		if f.at(open) == "{" && f.mentionsAtLevel(f.header(open), "try", "except", "if", "else") {
			return ""
		}
	}
	return name
}

// isDeclared reports whether a manifest or an alias in the file's folder or above has the name. With no manifest, nothing can be told.
func (a *additions) isDeclared(f *sourceFile, name string) bool {
	plain := strings.NewReplacer("-", "", "_", "", ".", "")
	hasManifest, packages := false, []string{plain.Replace(strings.ToLower(name))}
	if provider := manifest.Distribution(name); provider != "" {
		packages = append(packages, plain.Replace(provider))
	}
	for pair := range strings.FieldsSeq(pythonProviders) {
		if provider, ok := strings.CutPrefix(pair, name+"="); ok {
			packages = append(packages, provider)
		}
	}
	for folder := f.path; folder != "."; {
		folder = path.Dir(folder)
		prefix := strings.TrimPrefix(folder+"/", "./")
		from, _ := slices.BinarySearch(a.Files, prefix)
		for _, file := range a.Files[from:] {
			base, isBelow := strings.CutPrefix(file, prefix)
			if !isBelow {
				break
			}
			switch {
			case strings.Contains(base, "/") && !strings.HasPrefix(base, "requirements/"):
			case f.lang == python && (strings.Contains(base, "requirements") || listed(base, "pyproject.toml setup.py setup.cfg Pipfile environment.yml tox.ini uv.lock poetry.lock")):
				if hasManifest = true; words.Any(plain.Replace(strings.ToLower(string(a.Read(file)))), packages...) {
					return true
				}
			case f.lang == javaScript && (words.HasPrefix(base, "package.json", "tsconfig", "jsconfig", "deno.json") || strings.Contains(base, ".config.") && file != f.path):
				scope, _, _ := strings.Cut(name, "/")
				if hasManifest = hasManifest || base == "package.json"; words.Any(string(a.Read(file)), `"`+name+`"`, "'"+name+"'", `"`+name+"/", `"@types/`+name+`"`, `"`+scope+`/*`, `"`+scope+`"`, "'"+scope+"'") {
					return true
				}
			}
		}
	}
	return !hasManifest
}

// wasImported reports whether the project did without a declaration before the work, or has a package of that name itself.
func (a *additions) wasImported(f *sourceFile, name string) bool {
	imports := func(other *sourceFile) bool {
		return other.all().some(func(i int) bool { return other.importedAt(i) == name })
	}
	return slices.ContainsFunc(a.sources, func(s sourceChange) bool { return imports(s.before) }) ||
		slices.ContainsFunc(a.related(f, func(file string) bool { return a.touched[file] == nil }, name), imports) ||
		slices.ContainsFunc(a.Files, func(file string) bool {
			return path.Base(file) == "package.json" && strings.Contains(string(a.Read(file)), `"name": "`+name+`"`)
		})
}
