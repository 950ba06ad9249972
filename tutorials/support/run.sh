#!/usr/bin/env bash
# ./run lesson [NAME_OR_NUMBER [ARGUMENT...]]: builds one lesson or extension and runs it, or lists them.
set -euo pipefail
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
# shellcheck source=.setup/setup.sh
source "$root/.setup/setup.sh"

lessons=("$root"/tutorials/[0-9][0-9]_*.cpp)
extensions=("$root"/tutorials/extensions/*.cpp)

# The shortest name of a file's lesson: 7 for 07_autodiff.cpp, alvinn for alvinn.cpp.
short_name() { basename "$1" .cpp | sed -E 's/^0?([0-9]+)_.*/\1/'; }

# Each file's first line is a comment with its title.
list() {
    for file in "$@"; do printf '  %-16s %s\n' "$(short_name "$file")" "$(sed -n '1s|^// *||p' "$file")"; done
}

if [ $# -eq 0 ] || [ "$1" = --help ] || [ "$1" = -h ]; then
    printf 'Run one with ./run lesson NAME_OR_NUMBER. The syllabus is tutorials/README.md.\n\nLessons, in tutorials/\n'
    list "${lessons[@]}"
    printf '\nExtensions, in tutorials/extensions/\n'
    list "${extensions[@]}"
    exit
fi

wanted=$(basename -- "$1" .cpp | tr - _)
for file in "${lessons[@]}" "${extensions[@]}"; do
    name=$(basename "$file" .cpp)
    case ${wanted#0} in
    "${name#0}" | "$(short_name "$file")" | "${name#[0-9][0-9]_}")
        build "tutorials/$name"
        exec "$build/tutorials/$name" "${@:2}"
        ;;
    esac
done
give_up "there is no lesson \"$1\". ./run lesson lists them."
