#!/usr/bin/env bash
# For make: if there is no Java for Spark, installs one and links it as VENV/jvm, where isogloss looks. It never uses sudo.
# With --check after VENV, it only prints what is wrong.
set -euo pipefail

works() {
  [[ $("$1" -version 2>&1) =~ version\ \"([0-9]+) && ${BASH_REMATCH[1]} -ge 17 ]]
}

# A system's own Java trusts the authorities that were added to the system, such as a company proxy's. conda's does not.
trust_local_authorities() {
  local store=$1/lib/security/cacerts
  [ -f "$store" ] || return 0
  # It is a hard link into conda's cache.
  cp "$store" "$store.own" && mv "$store.own" "$store"
  for file in /usr/local/share/ca-certificates/*.crt /etc/pki/ca-trust/source/anchors/*; do
    [ ! -f "$file" ] ||
      "$1/bin/keytool" -importcert -noprompt -cacerts -storepass changeit -alias "$file" -file "$file" &>/dev/null || true
  done
}

if [ -n "${JAVA_HOME:-}" ]; then
  works "$JAVA_HOME/bin/java" && exit
elif works "$1/jvm/bin/java" || works java; then
  exit
fi
if [ "${2:-}" = --check ]; then
  echo "Spark needs Java 17 or newer, and there is none${JAVA_HOME:+ in $JAVA_HOME}:" \
    "install it with 'sudo apt install openjdk-17-jre-headless' or 'brew install openjdk@17', or set JAVA_HOME"
  exit
fi
# Spark would take that one, whatever else is installed.
[ -z "${JAVA_HOME:-}" ] || exit 0

mkdir -p "$1"
venv=$(cd "$1" && pwd)
if conda=$(command -v micromamba || command -v mamba || command -v conda); then
  echo "Installing Java 17 from conda-forge into $1." >&2
  "$conda" create --yes --quiet --prefix "$venv/openjdk" --override-channels --channel conda-forge openjdk=17 >&2 &&
    home=$venv/openjdk/lib/jvm && trust_local_authorities "$home"
elif command -v brew >/dev/null; then
  echo "Installing Java 17 with Homebrew." >&2
  brew install --quiet openjdk@17 >&2 && home=$(brew --prefix openjdk@17)
elif command -v apt-get >/dev/null && [ "$(id -u)" = 0 ]; then
  echo "Installing Java with apt-get." >&2
  apt-get update -qq >&2 || true
  for package in openjdk-17-jre-headless openjdk-21-jre-headless; do
    DEBIAN_FRONTEND=noninteractive apt-get install --yes -qq "$package" >&2 && works java && exit
  done
fi
if works "${home:-/nowhere}/bin/java"; then
  ln -sfn "$home" "$venv/jvm"
fi
