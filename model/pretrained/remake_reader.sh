#!/usr/bin/env bash
# Train the line finder and the reader again, over the files beside this one. `make reader` runs it.
# It needs npm, for the fonts, and the public sets in INKDIGIT_TRAIN_DIR.
set -euo pipefail
cd "$(dirname "$0")"
: "${INKDIGIT_TRAIN_DIR:?Name the folder that holds the public handwriting sets; see docs/accuracy.md}"

work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
export INKDIGIT_DATABASE_URL=sqlite:///$work/training.db

grep -v '^#' fonts.txt | while read -r kind family; do
    folder=$INKDIGIT_TRAIN_DIR/fonts/$kind
    [[ -e $folder/$family-latin-400-normal.woff ]] && continue
    weights=$([[ $kind == print ]] && echo '[47]00' || echo 400)
    package=$(npm pack --silent --pack-destination "$work" "@fontsource/$family")
    mkdir -p "$folder"
    tar -xf "$work/$package" -C "$folder" --strip-components 2 \
        --wildcards "package/files/$family-latin-$weights-normal.woff"
done

inkdigit train lines --output lines.safetensors --overwrite "$@"

# The reader grows from the one that knew only clean strings, which is five hours' head start.
git show df1e66d:model/pretrained/reader.safetensors >"$work/strings.safetensors"
inkdigit models import reader "$work/strings.safetensors" --promote
inkdigit train reader-fields --promote "$@"
inkdigit train reader-pen --output reader.safetensors --overwrite "$@"
