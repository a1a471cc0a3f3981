#!/usr/bin/env bash
# Train the line finder and the reader beside this file further, and replace them.
# `make reader` runs it.
# It needs npm, for the fonts, and the public sets in INKDIGIT_TRAIN_DIR.
set -euo pipefail
cd "$(dirname "$0")"
: "${INKDIGIT_TRAIN_DIR:?Name the folder that holds the public handwriting sets; see docs/accuracy.md}"

work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

grep -v '^#' fonts.txt | while read -r kind family; do
    folder=$INKDIGIT_TRAIN_DIR/fonts/$kind
    [[ -e $folder/$family-latin-400-normal.woff ]] && continue
    weights=$([[ $kind == print ]] && echo '[47]00' || echo 400)
    package=$(npm pack --silent --pack-destination "$work" "@fontsource/$family")
    mkdir -p "$folder"
    tar -xf "$work/$package" -C "$folder" --strip-components 2 \
        --wildcards "package/files/$family-latin-$weights-normal.woff"
done

# train RECIPE FILE [options]. Each run has a new database, so it starts from the files here.
train() {
    INKDIGIT_DATABASE_URL=sqlite:///$work/$1.db inkdigit train "$1" --output "$work/$2" "${@:3}"
}

train lines-real lines.safetensors "$@" &
train reader-real reader.safetensors "$@"
wait $!
mv "$work/lines.safetensors" "$work/reader.safetensors" .

# The verdict is fitted last, since its evidence comes from both networks.
train reader-verdict reader.safetensors "$@"
mv "$work/reader.safetensors" .
