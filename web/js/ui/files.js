// Ways in for files: the file chooser, the camera, dropping and pasting.

import { h, isTyping } from "./dom.js";

// Safari converts a photo to the first type that is named, and greys out types that it does not know.
export const PICTURES = "image/jpeg,image/png,image/*";
export const PAGE_FILES = `${PICTURES},.pdf,.tif,.tiff,.heic`;

// Other devices ignore `capture`, and would show a second file chooser.
export const hasTouchScreen = () => matchMedia("(pointer: coarse)").matches;

/** A button that gives `onFiles` a list. The attributes are the <input>'s. */
export function fileButton(label, onFiles, attributes) {
  function onchange({ target }) {
    const files = attributes?.webkitdirectory ? tidied([...target.files]) : [...target.files];
    target.value = ""; // or the same file could not be chosen twice
    if (files.length) onFiles(files);
  }
  return h("label.button", h("input", { type: "file", onchange, ...attributes }), label);
}

export const cameraButton = (onFiles) =>
  hasTouchScreen() && fileButton("Camera", onFiles, { accept: PICTURES, capture: "environment" });

/** Drops and pastes count anywhere, while `zone` is on the page. A folder gives its files. */
export function acceptDrops(zone, onFiles) {
  async function take(event, transfer) {
    zone.classList.remove("dropping");
    const items = [...transfer.items].filter(({ kind }) => kind === "file");
    if (!zone.isConnected || !items.length) return;
    event.preventDefault();
    const found = items.map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry?.isDirectory ? filesIn(entry).then(tidied) : item.getAsFile();
    });
    const files = (await Promise.all(found)).flat();
    if (files.length) onFiles(files);
  }

  addEventListener("paste", (event) => {
    // A spreadsheet's cell comes with a picture of itself.
    const isText = isTyping(event) && event.clipboardData.types.includes("text/plain");
    if (!isText) take(event, event.clipboardData);
  });
  addEventListener("drop", (event) => take(event, event.dataTransfer));
  addEventListener("dragleave", () => zone.classList.remove("dropping"));
  addEventListener("dragover", (event) => {
    if (!zone.isConnected || !event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.add("dropping");
  });
}

async function filesIn(entry) {
  if (entry.isFile) return [await new Promise((...settle) => entry.file(...settle))];
  const [reader, children] = [entry.createReader(), []];
  const next = () => new Promise((...settle) => reader.readEntries(...settle));
  for (let some = await next(); some.length; some = await next()) children.push(...some);
  return (await Promise.all(children.map(filesIn))).flat();
}

/** In the order of a file manager, and without the files that one hides. */
function tidied(files) {
  const pathOf = (file) => file.webkitRelativePath || file.name;
  return files
    .filter(({ name }) => !/^(\.|thumbs\.db$|desktop\.ini$)/i.test(name))
    .sort((a, b) => pathOf(a).localeCompare(pathOf(b), "en", { numeric: true }));
}
