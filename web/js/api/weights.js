// A model version's weights, read from its safetensors file.

import { getBlob } from "./client.js";

const KEPT = 4;
const downloads = new Map();

/** Resolves to {name: Float32Array}, each array flat and in row order. */
export function weightsOf({ name, version, digest }) {
  if (!downloads.has(digest)) {
    if (downloads.size >= KEPT) downloads.delete(downloads.keys().next().value);
    const download = getBlob(`models/${name}/versions/${version}/weights`)
      .then((blob) => blob.arrayBuffer())
      .then(parseSafetensors);
    download.catch(() => downloads.delete(digest));
    downloads.set(digest, download);
  }
  return downloads.get(digest);
}

function parseSafetensors(buffer) {
  const start = 8 + new DataView(buffer).getUint32(0, true);
  const { __metadata__, ...arrays } = JSON.parse(new TextDecoder().decode(buffer.slice(8, start)));
  return Object.fromEntries(
    Object.entries(arrays).map(
      ([
        name,
        {
          data_offsets: [from, to],
        },
      ]) => [name, new Float32Array(buffer.slice(start + from, start + to))],
    ),
  );
}
