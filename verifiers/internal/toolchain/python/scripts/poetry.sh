# Installs a Poetry project's dependencies, but none of its own packages.
export POETRY_KEYRING_ENABLED=false POETRY_VIRTUALENVS_CREATE=false
poetry() { command poetry --no-plugins --no-interaction --no-ansi "$@"; }

if [ "$phase" = sources ]; then
	# Resolving may build source packages to read their metadata.
	[ "$LOCK" != free ] || poetry lock
	poetry install --no-root --no-directory --compile $OPTIONS
elif [ "$LOCK" = wheels ]; then
	POETRY_INSTALLER_ONLY_BINARY=:all: poetry install --no-root --no-directory --compile $OPTIONS >"$HOME/errors" 2>&1 ||
		grep -q 'Unable to find installation candidates' "$HOME/errors" || {
		cat "$HOME/errors"
		exit 1
	}
fi
