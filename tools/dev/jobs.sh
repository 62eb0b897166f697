# shellcheck shell=bash
# Sourced by ./dev and by CI: keeps all cores busy during steps that use only one.

# side_by_side FUNCTION...: all of them run to their ends, and it fails if any of them does.
side_by_side() {
  local step process processes=() status=0
  for step; do
    "$step" &
    processes+=($!)
  done
  for process in "${processes[@]}"; do wait "$process" || status=$?; done
  return "$status"
}
