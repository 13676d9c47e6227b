# Fetches and installs the requirements in $HOME/pip. After uv or Poetry, those are only the tools that nuhuh supplies.
cd "$HOME/pip"
wheels=/tmp/wheels
pip() { "$VIRTUAL_ENV/bin/python" -I -m pip "$@"; }
# The venv's own Python would run the .pth files of what is installed, so it is not used while there are credentials.
download() {
	"$(readlink $shared_pip/python3)" -I $shared_pip/pip \
		download --quiet --dest $wheels --only-binary=:all: -r options -c constraints "$@"
}

if [ ! -s named ] && [ ! -s linked ]; then
	exit
elif [ "$phase" = wheels ]; then
	mkdir -p $wheels
	if [ -s preferred ] && download -c preferred -r named 2>/dev/null; then
		touch /tmp/complete
	elif [ ! -s named ] || download -r named 2>errors; then
		touch /tmp/complete
	elif grep -Eq 'Retrying|Could not fetch URL|HTTP error 40[13]|401 Error' errors; then
		cat errors
		exit 1
	else
		# One source package must not keep the others from being fetched with credentials.
		while read -r requirement; do
			download "$requirement" 2>/dev/null || download --no-deps "$requirement" 2>/dev/null || :
		done <named
	fi
	exit
fi

build() { pip wheel --progress-bar off --wheel-dir $wheels --find-links $wheels -r options -c constraints -r named -r linked "$@"; }
install() { pip install --quiet --no-index --find-links $wheels -c constraints -r named "$@"; }
# The versions in the user's environment come first, and give way if the requirements have moved on.
preferring() { { [ -s preferred ] && "$1" -c preferred 2>/dev/null; } || "$1"; }

if [ ! -e /tmp/complete ] || [ -s linked ]; then
	preferring build
fi
if [ -s linked ]; then
	find $wheels -name '*.whl' >built
	pip install --quiet --no-index --no-deps -r built
else
	preferring install
fi
