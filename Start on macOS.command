#!/bin/sh
# Double-click this file to set hginterop up and open its page. Any arguments go to run.py instead.

fail() {
    printf '%s\n' "$@" "" "Press Return to close this window."
    read -r _
    exit 1
}

folder=$(dirname "$0")
[ -f "$folder/run.py" ] || fail "This file must stay in the hginterop folder, beside run.py."

# The installers of python.org and Homebrew use these folders, which are not on every user's PATH.
places=${HGINTEROP_PYTHON_PATH-$PATH:/Library/Frameworks/Python.framework/Versions/Current/bin:/opt/homebrew/bin:/usr/local/bin}
probe='import sys; sys.exit(71 if sys.version_info < (3, 11) else 72 if sys.maxsize < 2**32 else 70)'
problem="Python is not installed."
python=

IFS=:
for place in $places; do
    for candidate in "$place/python3" "$place"/python3.[1-9][0-9]; do
        # Without Apple's developer tools, its python3 only offers to install them, and their Python is too old.
        if [ "$candidate" = "$(dirname "$(command -v xcode-select)")/python3" ]; then
            xcode-select --print-path >/dev/null 2>&1 || continue
        fi
        "$candidate" -c "$probe" </dev/null >/dev/null 2>&1
        case $? in
            70) python=$candidate && break 2 ;;
            71) problem="Your Python is too old." ;;
            72) problem="Your Python is 32-bit." ;;
        esac
    done
done
unset IFS

[ -n "$python" ] || fail "$problem hginterop needs a 64-bit Python, version 3.11 or later, which is free." "" \
    "1. Go to https://www.python.org/downloads/macos/" \
    "2. Download the macOS installer, and open it." \
    "3. Double-click this file again."

[ $# -eq 0 ] || exec "$python" "$folder/run.py" "$@"
"$python" "$folder/run.py" app || fail
