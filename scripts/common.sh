# shellcheck shell=bash
# Sourced by the other scripts. Moves to the repository's root.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

libraries=(libxsimd-dev libeigen3-dev nlohmann-json3-dev libcli11-dev libtomlplusplus-dev
  libcpp-httplib-dev)
test_libraries=(libgtest-dev libgmock-dev librapidcheck-dev)
build_packages=(g++ cmake make ninja-build git pkg-config "${libraries[@]}")
test_packages=("${test_libraries[@]}" python3-venv python3-dev qemu-user chromium fonts-dejavu-core
  libopenmpi-dev openmpi-bin locales)

# Installs those of the packages that are missing. Without apt, or where it has no such package,
# CMake fetches the library or says what it lacks.
install_packages() {
  command -v apt-get >/dev/null || return 0
  local package missing=() offered=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *"ok installed" ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  for package in "${missing[@]}"; do
    if apt-cache show "$package" &>/dev/null; then offered+=("$package"); fi
  done
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${offered[@]}" >/dev/null
}

# install_python_packages LIST [VENV], where LIST is one of scripts/requirements.
install_python_packages() {
  local venv=${2:-build/venv}
  [[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check -r "scripts/requirements/$1.txt"
}

# configure FOLDER [CMAKE_OPTION...]
configure() {
  local folder=$1 generator=()
  shift
  install_packages "${build_packages[@]}"
  if [[ ! -f $folder/CMakeCache.txt ]] && command -v ninja >/dev/null; then generator=(-G Ninja); fi
  cmake -S . -B "$folder" "${generator[@]}" --log-level=NOTICE "$@"
}

# Configures `build` with the tests, the benchmarks and the Python package.
configure_for_tests() {
  install_packages "${test_packages[@]}"
  install_python_packages python
  configure build -DCEMKIT_TESTS=ON -DCEMKIT_PYTHON=ON -DPython_EXECUTABLE="$PWD/build/venv/bin/python"
}

# build FOLDER [TARGET...]
build() {
  local targets=("${@:2}")
  cmake --build "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${targets[@]:-all}"
}
