#compdef warpemu
# Completes warpemu's commands and options in zsh. They are read from --help, and so are never out of date.

local program=${~words[1]}
local -a names
if (( CURRENT == 2 )); then
  names=(${(f)"$($program --help | sed -nE '/^Commands:/,/^$/ s/^  ([a-z]+) +/\1:/p')"})
  _describe command names
elif [[ $words[CURRENT-1] == --device ]]; then
  compadd -- ${(f)"$($program devices | sed -nE 's/^([a-z]\w*) .*/\1/p')"} || _files
elif [[ $PREFIX == -* ]]; then
  compadd -- ${(f)"$($program help $words[2] 2>/dev/null | sed -nE 's/^  (-. \[ )?(--[a-z-]+).*/\2/p')"}
else
  _files
fi
