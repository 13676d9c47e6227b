# Installs a uv project's dependencies, but none of its own packages.
sync() { uv sync --python "$VIRTUAL_ENV/bin/python" --inexact --link-mode copy --no-progress $OPTIONS "$@"; }

if [ "$phase" = wheels ]; then
	# uv names one package without a wheel at a time.
	later=
	until sync --no-build $later 2>"$HOME/errors"; do
		name=$(sed -n "s/^error: Distribution \`\\([^= ]*\\).*--no-build.*/\\1/p" "$HOME/errors")
		case "$later " in *"=$name "*) name= ;; esac
		if [ -n "$name" ]; then
			later="$later --no-install-package=$name"
		elif grep -Eq -- '--no-build|[Bb]uilding (from source|source distributions)' "$HOME/errors"; then
			break
		else
			cat "$HOME/errors"
			exit 1
		fi
	done
	grep -q '^Resolved' "$HOME/errors" && touch /tmp/resolved
elif [ -e /tmp/resolved ]; then
	OPTIONS=$(echo "$OPTIONS" | sed 's/--locked//')
	sync --frozen --compile-bytecode
else
	sync --compile-bytecode
fi
