# shellcheck shell=bash
# Bash completion for oomen. The commands and options come from the program's own help.

_oomen_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "${COMP_WORDS[COMP_CWORD]}")
}

_oomen() {
    local oomen=${COMP_WORDS[0]} command=${COMP_WORDS[1]} current=${COMP_WORDS[COMP_CWORD]}
    COMPREPLY=()
    if [ "$COMP_CWORD" = 1 ] || [ "$command" = help ]; then
        _oomen_offer "$("$oomen" --help | awk '/^Commands:/ { on = 1; next } !NF { on = 0 } on { print $1 }') --help --version"
        return
    fi
    case ${COMP_WORDS[COMP_CWORD - 1]} in
    --format | -f) _oomen_offer "pprof collapsed perfetto csv jsonl" ;;
    --fail-on) _oomen_offer "watch warning failure" ;;
    --area) _oomen_offer "heap direct metaspace threads native" ;;
    --bytes) _oomen_offer "live allocated grown" ;;
    --at | --from | --to) _oomen_offer "end" ;;
    *)
        if [[ $current == -* ]]; then
            _oomen_offer "$("$oomen" "$command" --help 2>/dev/null | sed -n 's/^  \(-., \)\?\(--[a-z-]*\).*/\2/p') --help"
        elif [[ $command =~ ^(attach|inspect)$ && $COMP_CWORD = 2 ]]; then
            _oomen_offer "$(grep -lsx java /proc/[0-9]*/comm | cut -d / -f 3)"
        fi
        ;;
    esac
}

# With nothing to offer, file names are completed.
complete -o default -F _oomen oomen
