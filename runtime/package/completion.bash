# shellcheck shell=bash
# Completes warpemu's commands, options and their values in bash. The program is asked, so they are never out of date.

_warpemu() {
  local program=${1/#\~/$HOME} word=${2#=} previous=$3 command=${COMP_WORDS[1]} names=
  # Bash makes three words of --device=k20.
  if [[ $previous == = ]]; then previous=${COMP_WORDS[COMP_CWORD - 2]}; fi
  if ((COMP_CWORD == 1)) || [[ $COMP_CWORD == 2 && $command == help ]]; then
    names=$("$program" --help | sed -nE '/^Commands:/,/^$/ s/^  ([a-z]+) .*/\1/p')
    if ((COMP_CWORD == 1)); then names+=" help --help --version"; fi
  elif [[ $word == -* ]]; then
    names=$("$program" help "$command" 2>/dev/null | sed -nE 's/^  (-. \[ )?(--[a-z-]+).*/\2/p')
  elif [[ $previous == --device || $command == devices ]]; then
    names=$("$program" devices | sed -nE 's/^([a-z]\w*) .*/\1/p')
  elif [[ $previous =~ ^--(engine|cpu|bounds)$ ]]; then
    names=$("$program" env "$previous=?????" 2>&1 | sed -n 's/,//g; s/.*choose from //p')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$names" -- "$word")
}

complete -o default -F _warpemu warpemu
