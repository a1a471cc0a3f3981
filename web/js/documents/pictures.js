// Pictures of pages. Each is {image, size}, where `size` is what its fields' corners are measured in.

import { getBlob } from "../api/client.js";
import { unlessGone } from "../api/problem.js";
import { h } from "../ui/dom.js";

const KEPT = 8;
const pictures = new Map();

/** Resolves to null if the service keeps none. */
export function pictureOf(page) {
  if (!page?.size) return Promise.resolve(null);
  const picture = pictures.get(page.id) ?? fetched(page);
  pictures.delete(page.id);
  pictures.set(page.id, picture);
  if (pictures.size > KEPT) {
    const [[id, oldest]] = pictures;
    pictures.delete(id);
    oldest.then((gone) => gone && URL.revokeObjectURL(gone.image.src), Boolean);
  }
  return picture;
}

async function fetched({ id, size }) {
  try {
    return await loaded(URL.createObjectURL(await getBlob(`pages/${id}/picture`)), size);
  } catch (error) {
    pictures.delete(id);
    return unlessGone(error) ?? null;
  }
}

export async function loaded(src, size) {
  const image = h("img", { src, alt: "" });
  await image.decode();
  return { image, size };
}
