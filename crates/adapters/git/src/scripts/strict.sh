# Runs $concierge_lines, a project's `setup` or `check`, so that any line or pipe that fails ends it.

if (set -o pipefail) 2> /dev/null; then
    set -o pipefail
elif printf '%s\n' "$concierge_lines" | sed 's/||//g' | grep -q '|'; then
    echo "The command has a pipe, and this machine's sh cannot tell when a part of one fails. Install bash." >&2
    exit 127
fi

# `set -e` passes over a line such as `a && b` or `! a`, but not over an `eval` of it. So each whole command, which may
# span lines, gets its own. The shell's parser says where one ends.
concierge_lines=$(
    printf '%s\n' "$concierge_lines" | {
        quote() { [ -z "$1" ] || printf "eval '%s'\n" "$(printf '%s' "$1" | sed "s/'/'\\\\''/g")"; }
        before= whole=
        while IFS= read -r line; do
            # An `eval` of a comment or a blank line would reset `$?`.
            case $whole${line#"${line%%[![:space:]]*}"} in '' | '#'*) continue ;; esac
            whole="$whole$line
"
            "$0" -n -c "{ :
$whole}" 2> /dev/null || continue
            case $whole in
                # The end of an `eval` resets PIPESTATUS, so this shares the one before. `case` stands in for `set -e`.
                *PIPESTATUS*) before="${before}case \$?:\$- in [1-9]*:*e*) exit ;; *)
$whole;; esac
" ;;
                *) quote "$before"; before=$whole ;;
            esac
            whole=
        done
        quote "$before"
        quote "$whole"
    }
) || exit
set -e
eval "unset concierge_lines
$concierge_lines"
