#compdef breakeven
# Completion for breakeven. It asks the command itself, so it knows a user's workloads too.

local program=$words[1] command=$words[2]
local -a found

_breakeven_listed() {
    "$program" list "$1" 2>/dev/null | awk 'NR > 1 { print $1 }'
}

# Prints the first words of a section of a command's help.
_breakeven_section() {
    "$program" "$1" --help 2>/dev/null | sed -n "/^$2:/,/^\$/s/^  \\([a-z-]*\\) .*/\\1/p"
}

if ((CURRENT == 2)); then
    found=(${(f)"$("$program" --help 2>/dev/null | sed -nE 's/^  ([a-z+]+)  +(.*)/\1:\2/p')"})
    _describe command found
    return
elif [[ $PREFIX == -* ]]; then
    found=(${(f)"$("$program" "$command" --help 2>/dev/null | sed -nE 's/^  (-., )?(--[a-z-]+).*  ([^ ].*)/\2:\3/p')"})
    _describe option found
    return
fi
case $words[CURRENT-1]:$command in
--variant:* | --baseline:* | --base:* | --candidate:*) found=(${(f)"$(_breakeven_listed variants)"}) ;;
--size:*) found=(mini small medium large xlarge bench auto) ;;
--memory:*) found=(copy shared) ;;
--undecided:*) found=(pass fail) ;;
--metric:*) found=(time translate) ;;
--width:*) found=(one two) ;;
--kind:*) found=(${(f)"$(_breakeven_section plot Kinds)"}) ;;
--format:export) found=(${(f)"$(_breakeven_section export Formats)"}) ;;
--format:*) found=(svg pdf png) ;;
--workload:* | [^-]*:(run|check|sweep|gate)) found=(${(f)"$(_breakeven_listed workloads; _breakeven_listed suites)"}) ;;
list:list) found=(workloads suites variants papers) ;;
paper:paper) found=(all ${(f)"$(_breakeven_listed papers)"}) ;;
esac
compset -P '*,'
compadd -a found
_files
