# Adds the components in the arguments to a copy of the image's toolchain, and links that as $copy.
# The copy is made of links, and lies in the cache, since only that is saved with an archive.
rustup which rustc >/dev/null 2>&1 || exit 0
original=$(rustc --print sysroot)
lacking=
for component; do
	grep -q "^${component%-preview}" "$original/lib/rustlib/components" || lacking="$lacking $component"
done
[ -n "$lacking" ] || exit 0

export RUSTUP_HOME="$copy.rustup"
toolchain=$RUSTUP_HOME/toolchains/${original##*/}
mkdir -p "$RUSTUP_HOME/toolchains"
cp -Rs "$original" "$toolchain"
cd "$original"
own=$(find lib/rustlib -maxdepth 1 -type f)
# The compiler looks for sources, targets and LLVM's tools beside its own library.
case $lacking in *" rust-"* | *" rustc-"* | *" llvm-"*) own="$own bin/rustc bin/rustdoc $(echo lib/librustc_driver*)" ;; esac
cp --remove-destination --parents $own "$toolchain"
rustup component add --toolchain "${original##*/}" $lacking
ln -s "$toolchain" "$copy"
