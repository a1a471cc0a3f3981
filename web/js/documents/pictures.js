// Pictures of pages. Each is {image, size}, where `size` is what its fields' corners are measured in.

import { getBlob } from "../api/client.js";
import { unlessGone } from "../api/problem.js";
import { h } from "../ui/dom.js";

const KEPT = 8;
const pictures = new Map();

/** Resolves to null if the service keeps none. */
export function pictureOf(page) {
  if (!page?.size) return Promise.resolve(null);
  const picture = pictures.get(page.pictureKey) ?? fetched(page);
  pictures.delete(page.pictureKey);
  pictures.set(page.pictureKey, picture);
  if (pictures.size > KEPT) {
    const [[key, oldest]] = pictures;
    pictures.delete(key);
    oldest.then((gone) => gone && URL.revokeObjectURL(gone.image.src), Boolean);
  }
  return picture;
}

async function fetched({ id, size, pictureKey }) {
  try {
    return await loaded(URL.createObjectURL(await getBlob(`pages/${id}/picture`)), size);
  } catch (error) {
    pictures.delete(pictureKey);
    return unlessGone(error) ?? null;
  }
}

export async function loaded(src, size) {
  const image = h("img", { src, alt: "" });
  await image.decode();
  return { image, size };
}
