# Completion for breakeven. It asks the command itself, so it knows a user's workloads too.
# shellcheck shell=bash

_breakeven_listed() {
    "$1" list "$2" 2>/dev/null | awk 'NR > 1 { print $1 }'
}

# Prints the first words of a section of a command's help.
_breakeven_section() {
    "$1" "$2" --help 2>/dev/null | sed -n "/^$3:/,/^\$/s/^  \\([a-z-]*\\) .*/\\1/p"
}

_breakeven() {
    local program=$1 current=$2 previous=$3 command=${COMP_WORDS[1]} words='' word
    local head=${current%"${current##*,}"} # the items of a list that are typed already

    if [ "$COMP_CWORD" = 1 ]; then
        words="--help --version $("$program" --help 2>/dev/null | sed -nE 's/^  ([a-z+]+)  .*/\1/p')"
    elif [[ $current == -* ]]; then
        words=$("$program" "$command" --help 2>/dev/null | sed -nE 's/^  (-., )?(--[a-z-]+).*/\2/p')
    else
        case $previous:$command in
        --variant:* | --baseline:* | --base:* | --candidate:*) words=$(_breakeven_listed "$program" variants) ;;
        --size:*) words="mini small medium large xlarge bench auto" ;;
        --memory:*) words="copy shared" ;;
        --undecided:*) words="pass fail" ;;
        --metric:*) words="time translate" ;;
        --width:*) words="one two" ;;
        --kind:*) words=$(_breakeven_section "$program" plot Kinds) ;;
        --format:export) words=$(_breakeven_section "$program" export Formats) ;;
        --format:*) words="svg pdf png" ;;
        --workload:* | [!-]*:run | [!-]*:check | [!-]*:sweep | [!-]*:gate)
            words="$(_breakeven_listed "$program" workloads) $(_breakeven_listed "$program" suites)"
            ;;
        list:list) words="workloads suites variants papers" ;;
        paper:paper) words="all $(_breakeven_listed "$program" papers)" ;;
        esac
    fi
    # Names come from files, so they are compared as text; compgen -W would expand them.
    COMPREPLY=()
    while read -r word; do
        [[ -z $word || $word != "${current##*,}"* ]] || COMPREPLY+=("$head$word")
    done <<<"${words// /$'\n'}"
}

complete -o default -F _breakeven breakeven
