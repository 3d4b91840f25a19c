# Shared by the other scripts: installs Debian and Python packages, and builds a CMake preset.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# GCC 16 and CMake 4.4 must be on the path already. Arb is a package of its own until FLINT 3.
build_packages=(ninja-build libboost-dev libeigen3-dev libflint-dev libmpfr-dev libfmt-dev
  libsimdjson-dev libcli11-dev libtbb-dev librapidcheck-dev libzip-dev robin-map-dev)
if grep -qsE '^VERSION_CODENAME=(bookworm|jammy)' /etc/os-release; then
  build_packages+=(libflint-arb-dev)
fi
test_packages=(libgtest-dev libgmock-dev libbenchmark-dev python3-dev python3-venv zsh)

# Installs the packages that are missing. Without apt-get or root it prints their names and succeeds.
install_debian_packages() {
  local missing=() package sudo=()
  if ! command -v apt-get >/dev/null; then
    [ -e "$root/build/release/CMakeCache.txt" ] ||
      echo "This needs your system's equivalents of the Debian packages: $*" >&2
    return
  fi
  local installed
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
  for package in "$@"; do
    grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  if [ "$(id -u)" -ne 0 ]; then
    if ! command -v sudo >/dev/null; then
      echo "As root, run: apt-get install ${missing[*]}" >&2
      return
    fi
    sudo=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  "${sudo[@]}" apt-get update -qq >&2
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# build_preset PRESET [TARGET [CMAKE OPTION...]]. It prints nothing if the target is up to date.
build_preset() {
  local preset=$1 target=${2:-all} directory=$root/build/$1
  if [ ! -e "$directory/build.ninja" ] || [ $# -gt 2 ]; then
    cmake -S "$root" --preset "$preset" --log-level=WARNING "${@:3}" >/dev/null
  fi
  ninja -C "$directory" -j "$(nproc)" "$target" | sed -u '/^ninja: \(Entering\|no work\)/d; /Re-checking globbed/d' >&2
}

# Installs the given PyPI packages into build/venv, and prepends that environment to PATH.
install_python_packages() {
  [ -x "$root/build/venv/bin/pip" ] || python3 -m venv "$root/build/venv"
  export PATH="$root/build/venv/bin:$PATH"
  pip install --quiet --disable-pip-version-check "$@"
}

# Builds the wheel, and installs it into build/venv.
install_wheel() {
  "$root/scripts/wheel"
  install_python_packages --force-reinstall --no-deps "$root"/dist/nashcert-*.whl
}

# Installs the tools that build the site. Sphinx reads the docstrings and the claims of the installed
# nashcert, so the wheel is rebuilt if it is not installed or is older than a file that has them.
install_site_packages() {
  install_debian_packages doxygen libjs-katex python3-venv
  install_python_packages 'sphinx>=9' myst-parser 'breathe>=5.1' furo numpy hypothesis
  local installed_path
  if ! installed_path=$(python -c 'import nashcert; print(nashcert.__file__)' 2>/dev/null) ||
    [ -n "$(find "$root"/{python,proofs_checks} -type f ! -name '*.pyc' -newer "$installed_path")" ]; then
    install_wheel
  fi
}
