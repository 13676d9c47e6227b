# new_venv FOLDER makes a virtual environment that borrows the image's pip, which is much quicker than installing one.
shared_pip=/sandbox/cache/pip
new_venv() {
	if [ ! -d $shared_pip ]; then
		python=python3
		if ! python3 -I -c 'import pip' 2>/dev/null; then
			python3 -I -m venv $shared_pip-home
			python=$shared_pip-home/bin/python
		fi
		mkdir $shared_pip
		ln -s "$($python -I -c 'import pip; print(pip.__path__[0])')" "$(command -v python3)" $shared_pip
	fi
	python3 -I -m venv --without-pip "$1"
	echo $shared_pip >"$(find "$1/lib" -maxdepth 2 -name site-packages)/pip.pth"
}
