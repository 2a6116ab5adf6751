// Each script hands the typed words to `cozy __complete`, so none goes stale when cozy is upgraded.

// Bash breaks words at @, : and =, and replaces only the piece that it passes as $2.
const bash = String.raw`_cozy() {
  local line word words=() rest=@{COMP_LINE:0:COMP_POINT}
  for word in "@{COMP_WORDS[@]:0:COMP_CWORD+1}"; do
    if [[ @{#words[@]} -gt 0 && $rest == [![:space:]]* ]]; then
      words[@{#words[@]}-1]+=@{word//[\"\'\\]/}
    else
      words+=("@{word//[\"\'\\]/}")
    fi
    rest=@{rest#*"$word"}
  done
  local typed=@{words[@{#words[@]}-1]#--*=} piece=@{2//[\"\'\\]/} kept=
  [[ $# -gt 1 && $typed == *"$piece" ]] && kept=@{typed%"$piece"}
  COMPREPLY=()
  while IFS= read -r line; do
    case $line in
      :0) compopt -o default 2>/dev/null ;;
      :4) ;;
      *)
        word=@{line%%$'\t'*}
        COMPREPLY+=("$(printf %q "@{word#"$kept"}")")
        ;;
    esac
  done < <(cozy __complete "@{words[@]:1}" 2>/dev/null)
}
complete -F _cozy cozy
`;

const zsh = String.raw`#compdef cozy
_cozy() {
  local -a lines
  lines=("@{(@f)$(cozy __complete "@{(@)words[2,CURRENT]}" 2>/dev/null)}")
  compset -P 1 '--*=' 2>/dev/null
  if [[ $lines[-1] == :0 ]]; then
    _files
  else
    lines=("@{(@)lines[1,-2]//:/\\:}")
    lines=("@{(@)lines/$'\t'/:}")
    _describe cozy lines
  fi
}
if [[ $funcstack[1] == _cozy ]]; then _cozy; else compdef _cozy cozy; fi
`;

const fish = String.raw`function __cozy_complete
  set -l typed (commandline -ct)
  set -l lines (cozy __complete (commandline -opc)[2..-1] "$typed" 2>/dev/null)
  if test "$lines[-1]" = :0
    __fish_complete_path "$typed"
  else
    set -l flag (string match -r -- '^--[^=]+=' "$typed")
    string match -v :4 -- $lines | string replace -r -- '^' "$flag"
  end
end
complete -c cozy -f -a '(__cozy_complete)'
`;

const SCRIPTS = { bash, zsh, fish };

export const SHELLS = Object.keys(SCRIPTS) as (keyof typeof SCRIPTS)[];

/** The templates write `@{` for the shell's dollar and brace, which JavaScript would expand. */
export const completionScript = (shell: keyof typeof SCRIPTS): string => SCRIPTS[shell].replaceAll('@{', '${');
