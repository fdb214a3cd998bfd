# Completes shoal's arguments in bash, and in zsh after `bashcompinit`, by parsing its --help.
# shellcheck shell=bash

_shoal() {
    local program=$1 word=$2 candidates config_directory
    if ((COMP_CWORD == 1)); then
        candidates=$("$program" --help | awk '/^  [a-z]/ { print $1 }')
    elif [[ $word == -* ]]; then
        candidates="--help $("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | awk '/^  --/ { print $1 }')"
    elif [[ $3 != -* && $("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | head -n 1) == *SCENARIO* ]]; then
        config_directory=$(dirname "$(realpath "$(command -v "$program")")")/../share/shoal/configs
        candidates=$(basename -s .yaml "$config_directory"/*.yaml)
        mapfile -t COMPREPLY < <(compgen -W "$candidates" -- "$word"; compgen -f -- "$word")
        compopt -o filenames 2>/dev/null
        return 0
    fi
    mapfile -t COMPREPLY < <(compgen -W "${candidates:-}" -- "$word")
}

complete -o default -F _shoal shoal
