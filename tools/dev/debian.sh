# shellcheck shell=bash
# Sourced by ./dev: unpacks Debian's or Ubuntu's packages into .deps/, without root.

# unpack_packages FOLDER SOURCES APT_ARGUMENT...
# FOLDER gets the packages, and those that they need and the system lacks. SOURCES, unless empty, are
# the lines of a sources.list to use in place of the system's.
unpack_packages() {
  local folder=$1 work=$1/apt package
  local apt=(apt-get -qq --config-file "$work/apt.conf")
  type -P apt-get >/dev/null || return
  rm -rf "$folder"
  mkdir -p "$work"/{lists,archives}/partial
  # The system's hooks are cleared, because they act on the system's own folders.
  cat >"$work/apt.conf" <<END
Dir::State::Lists "$work/lists"; Dir::Cache "$work"; Dir::Log "$work";
Debug::NoLocking "true"; APT::Sandbox::User "$(id -un)"; Acquire::Languages "none";
#clear APT::Update;
#clear DPkg;
END
  if [[ -n $2 ]]; then
    echo "$2" >"$work/sources.list"
    apt+=(-o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=-)
  fi
  "${apt[@]}" update >&2 &&
    "${apt[@]}" install --download-only --no-install-recommends "${@:3}" >&2 || return
  for package in "$work"/archives/*.deb; do
    dpkg-deb --extract "$package" "$folder" || return
  done
  rm -rf "$work"
}
