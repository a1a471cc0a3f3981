// Four ways in for a picture: the file chooser, the camera, dropping and pasting.

import { h } from "../ui/dom.js";

// Other devices ignore `capture`, and would show a second file chooser.
const hasTouchScreen = () => matchMedia("(pointer: coarse)").matches;

/** Returns the buttons. Drops and pastes count anywhere, while `zone` is on the page. */
export function fileInputs(zone, onFiles) {
  function take(event, files) {
    if (!zone.isConnected || !files.length) return;
    event.preventDefault();
    onFiles([...files]);
  }

  function onchange(event) {
    take(event, event.target.files);
    event.target.value = ""; // or the same file could not be chosen twice
  }

  addEventListener("paste", (event) => take(event, event.clipboardData.files));
  addEventListener("dragover", (event) => {
    if (!zone.isConnected || !event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.add("dropping");
  });
  addEventListener("dragleave", () => zone.classList.remove("dropping"));
  addEventListener("drop", (event) => {
    zone.classList.remove("dropping");
    take(event, event.dataTransfer.files);
  });

  const input = (more) => h("input", { type: "file", accept: "image/*", onchange, ...more });
  return [
    h("label.button", input({ multiple: true }), "Upload"),
    hasTouchScreen() && h("label.button", input({ capture: "environment" }), "Camera"),
  ];
}
