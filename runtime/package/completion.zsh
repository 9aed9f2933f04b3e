#compdef warpemu
# Completes warpemu's commands, options and their values in zsh. The program is asked, so they are never out of date.

local program=${~words[1]} previous=$words[CURRENT-1]
local -a names
if [[ $PREFIX == --*=* ]]; then
  previous=${PREFIX%%=*}
  compset -P 1 '*='
fi
if (( CURRENT == 2 )) || [[ $CURRENT == 3 && $words[2] == help ]]; then
  names=(${(f)"$($program --help | sed -nE '/^Commands:/,/^$/ s/^  ([a-z]+) +/\1:/p')"})
  _describe command names
elif [[ $PREFIX == -* ]]; then
  compadd -- ${(f)"$($program help $words[2] 2>/dev/null | sed -nE 's/^  (-. \[ )?(--[a-z-]+).*/\2/p')"}
elif [[ $previous == --device || $words[2] == devices ]]; then
  compadd -- ${(f)"$($program devices | sed -nE 's/^([a-z]\w*) .*/\1/p')"} || _files
elif [[ $previous == --(engine|cpu|bounds) ]]; then
  compadd -- $($program env "$previous=?????" 2>&1 | sed -n 's/,//g; s/.*choose from //p')
else
  _files
fi
