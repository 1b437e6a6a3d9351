# shellcheck shell=bash
# Debian packages of any architecture, unpacked into a folder and never installed. Needs common.sh.

# apt_in FOLDER ARCHITECTURE PROGRAM ARGUMENT...: with the machine's sources, but lists of its own.
apt_in() {
  local lists=$1/lists
  mkdir -p "$lists/partial"
  "$3" -q -o "Dir::State::Lists=$lists" -o "Dir::Cache=$lists/partial" \
    -o Dir::State::status=/dev/null -o "APT::Architecture=$2" -o "APT::Architectures=$2" \
    -o "APT::Sandbox::User=$(id -un)" "${@:4}"
}

# update_lists FOLDER ARCHITECTURE
update_lists() {
  # One unreachable source fails the update, and the packages may come from another.
  quietly apt_in "$1" "$2" apt-get update || true
}

# unpack_packages FOLDER ARCHITECTURE TARGET NAME...: TARGET appears only once it is complete.
unpack_packages() {
  local partial=$3.partial file
  rm -rf "$partial"
  mkdir -p "$partial"
  (cd "$partial" && quietly apt_in "$1" "$2" apt-get download "${@:4}") ||
    die "could not download ${*:4} for $2"
  for file in "$partial"/*.deb; do
    dpkg-deb --extract "$file" "$partial"
    rm "$file"
  done
  mv -T "$partial" "$3"
}
