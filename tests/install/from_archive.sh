#!/usr/bin/env bash
# Installs the last commit from the archive that `meson dist` makes, removes the source and the build, and uses what is
# left. It needs cmake.
set -euo pipefail
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
# shellcheck source=.setup/setup.sh
source "$root/.setup/setup.sh"
install_dependencies
export "${toolchain[@]}"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

meson setup packing "$root" >/dev/null
meson dist -C packing --no-tests --allow-dirty --formats gztar
mkdir source
tar -xf packing/meson-dist/*.tar.gz --strip-components=1 -C source
meson setup build source --prefix "$scratch/prefix" --libdir lib -Dtests=false >/dev/null
ninja -C build -j "$(nproc)" --quiet
meson install -C build --quiet
rm -rf packing source build

prefix/bin/chalkgrad demo
test -s chalkgrad-report.html
[ -z "$(find prefix/include -name detail)" ] || give_up "a detail folder was installed."

export PKG_CONFIG_PATH=$scratch/prefix/lib/pkgconfig
# What a user's own build needs must come from chalkgrad.pc alone.
unset CPPFLAGS LDFLAGS
cp -r "$root/tests/install/coursework" .
read -ra flags < <(pkg-config --cflags --libs chalkgrad)
g++ -O0 coursework/main.cpp "${flags[@]}" -o by_one_line
./by_one_line
cmake -S coursework -B by_cmake -DCMAKE_BUILD_TYPE=Debug >/dev/null
cmake --build by_cmake
by_cmake/coursework
say "the installed library works"
