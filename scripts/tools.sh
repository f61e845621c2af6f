# shellcheck shell=sh
# Gets missing tools. scripts/test and .ci/run source this from the top of the repository.

venv="$PWD/target/tools"
PATH="$PATH:$venv/bin"

has() {
    command -v "$1" >/dev/null
}

# Installs Debian packages, where that takes no password.
apt_install() {
    has apt-get || return 1
    if [ "$(id -u)" -eq 0 ]; then
        as_root="env"
    elif sudo -n true 2>/dev/null; then
        as_root="sudo"
    else
        return 1
    fi
    echo "Installing $* with apt-get"
    $as_root apt-get update -qq &&
        $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

# Installs PyPI packages into a virtual environment of the repository's own.
pip_install() {
    if [ ! -x "$venv/bin/pip" ]; then
        python3 -m venv "$venv" || { apt_install python3-venv && python3 -m venv "$venv"; } || return 1
    fi
    "$venv/bin/pip" install -q --disable-pip-version-check "$@"
}

# Provides each command from Debian's package of the same name.
provide() {
    missing=
    for tool in "$@"; do
        has "$tool" || missing="$missing $tool"
    done
    # shellcheck disable=SC2086 # A list of names.
    [ -z "$missing" ] || apt_install $missing
}
