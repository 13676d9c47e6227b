# Fills Maven's repository by going through the build, since plugins resolve much only as they run.
# "$@" starts Maven, and selects no test but the probe. The other goals are in $GOALS.
log=$HOME/log
build() { "$@" --batch-mode --no-transfer-progress >"$log" 2>&1; }
# What the project's own code breaks is for the check to show. What could not be read or downloaded must not be cached.
insist() {
	if ! grep -q 'BUILD [SF]' "$log" || grep -Eq '^\[ERROR\] .*(Could not (resolve|transfer)|could not be resolved|Unable to (resolve|generate classpath))' "$log"; then
		tail -n 200 "$log"
		exit 1
	fi
}
[ ! -s "$HOME/proxies.xml" ] || set -- "$@" --global-settings "$HOME/proxies.xml"
# An error in the code must not keep the later plugins from running, and no module may land in the repository.
set -- "$@" -Dmaven.compiler.failOnError=false -Djacoco.haltOnFailure=false -Dmaven.install.skip=true

build "$@" --fail-at-end clean $GOALS || insist

# Surefire fetches its runner only once it has found a class to run.
echo 'public class NuhuhProbe {}' >"$HOME/NuhuhProbe.java"
javac "$HOME/NuhuhProbe.java"
find . -name pom.xml | while read -r pom; do
	mkdir -p "${pom%/*}/target/test-classes"
	cp "$HOME/NuhuhProbe.class" "${pom%/*}/target/test-classes"
done

if ! build "$@" --fail-at-end install && ! { insist && build "$@" --fail-at-end test; }; then
	insist
	build "$@" --fail-never dependency:go-offline || :
	build "$@" --fail-never surefire:test || :
fi
find "$MAVEN_USER_HOME" -name '*.lastUpdated' -delete
