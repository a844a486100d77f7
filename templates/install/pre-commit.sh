# Written by `memfile install git`. Branches and repositories without memory are left alone.
case "${0##*/}" in pre-commit*)
    if [ -f MEMORY.md ] || grep -qs merge=memfile .gitattributes; then
        memfile=$(git config memfile.executable) && [ -x "$memfile" ] || memfile=memfile
        if command -v "$memfile" >/dev/null; then
            "$memfile" lint --staged || exit
        else
            echo "memfile is not installed, so the memory files were not checked." >&2
        fi
    fi
esac
