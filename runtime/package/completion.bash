# shellcheck shell=bash
# Completes warpemu's commands and options in bash. They are read from --help, and so are never out of date.

_warpemu() {
  local program=${1/#\~/$HOME} word=$2 previous=$3 names=
  if ((COMP_CWORD == 1)); then
    names=$("$program" --help | sed -nE '/^Commands:/,/^$/ s/^  ([a-z]+) .*/\1/p')" --help --version"
  elif [[ $previous == --device ]]; then
    names=$("$program" devices | sed -nE 's/^([a-z]\w*) .*/\1/p')
  elif [[ $word == -* ]]; then
    names=$("$program" help "${COMP_WORDS[1]}" 2>/dev/null | sed -nE 's/^  (-. \[ )?(--[a-z-]+).*/\2/p')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$names" -- "$word")
}

complete -o default -F _warpemu warpemu
