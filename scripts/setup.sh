# Sourced by the other scripts. Installs what is missing, and leaves the shell in the repository's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

rustup target add wasm32-wasip2

# Takes PROGRAM:DEBIAN-PACKAGE pairs.
need_programs() {
  local missing=() pair
  for pair in "$@"; do
    command -v "${pair%:*}" >/dev/null || missing+=("${pair#*:}")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)) || ! command -v apt-get >/dev/null; then
    echo "Install these packages, then run this again: ${missing[*]}" >&2
    exit 2
  fi
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# DSH and its plugin need Node 22.19. If the machine's is older, conda-forge's goes into target/node.
need_node() {
  PATH="$PWD/target/node/bin:$PATH"
  local recent='const [major, minor] = process.versions.node.split("."); process.exit(major * 100 + +minor < 2219 ? 1 : 0)'
  node -e "$recent" 2>/dev/null && return
  if ! command -v micromamba >/dev/null; then
    echo "Install Node 22.19 or later (or micromamba, to have it fetched), then run this again." >&2
    exit 2
  fi
  micromamba create --yes --quiet --prefix "$PWD/target/node" --channel conda-forge nodejs=24
  hash -r
}

need_packages() {
  [[ $1/node_modules/.package-lock.json -nt $1/package-lock.json ]] || npm ci --prefix "$1" --no-audit --no-fund
}
