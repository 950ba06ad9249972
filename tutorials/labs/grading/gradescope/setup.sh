#!/usr/bin/env bash
# Gradescope runs this once, as root, to make the autograder's image. AUTOGRADER names another folder to try it in.
set -euo pipefail
home=${AUTOGRADER:-/autograder}
root=$home/source/chalkgrad

# Ubuntu 22.04's Meson is too old, so the packages come from conda-forge.
export CHALKGRAD_SETUP=conda
# shellcheck source=.setup/setup.sh
source "$root/.setup/setup.sh"

if [ -z "$conda" ]; then
    conda=$home/source/micromamba
    apt_install ca-certificates curl
    curl --fail --silent --show-error --location --output "$conda" \
        https://github.com/mamba-org/micromamba-releases/releases/latest/download/micromamba-linux-64
    chmod +x "$conda"
fi

install_dependencies
configure
# Submissions may be graded on another processor than the one that makes the image.
"$meson" configure -Dnative=false "$build"
build labs
