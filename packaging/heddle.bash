# Bash completion for heddle. Where it offers nothing, bash completes file names.
_heddle() {
    local word=${COMP_WORDS[COMP_CWORD]} choices="" earlier
    COMPREPLY=()
    for earlier in "${COMP_WORDS[@]:0:COMP_CWORD}"; do
        [[ $earlier == -- ]] && return
    done
    if ((COMP_CWORD == 1)); then
        choices="explain devices cache profile verify tune"
        [[ $word == -* ]] && choices="--help --version"
    elif [[ ${COMP_WORDS[COMP_CWORD - 1]} == --emit ]]; then
        choices="ir cuda c schedule"
    elif [[ ${COMP_WORDS[COMP_CWORD - 1]} == --device ]]; then
        choices="h100 h200 a100 v100 l40s nvidia host"
    elif [[ $word == -* ]]; then
        case ${COMP_WORDS[1]} in
        explain) choices="--device --set --details --json --alternatives --emit" ;;
        devices) choices="--check --calibrate" ;;
        cache) choices="--clear" ;;
        profile) choices="--json --trace --html" ;;
        verify) choices="--tolerance --launches" ;;
        tune) choices="-o --budget" ;;
        esac
        choices+=" --help"
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _heddle heddle
