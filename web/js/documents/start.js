// Starting a batch: its files, how to read them, and its name. Beside it, the earlier ones.

import { formWith, getBlob, post } from "../api/client.js";
import { templateList } from "../templates/list.js";
import { button, field, figure, form } from "../ui/controls.js";
import { fill, h, warnBeforeLeaving } from "../ui/dom.js";
import { acceptDrops, cameraButton, fileButton, hasTouchScreen, PAGE_FILES } from "../ui/files.js";
import { plural } from "../ui/format.js";
import { complaint } from "../ui/notices.js";
import { methodChoice } from "./method.js";
import { linkToBatch, batchList } from "./batch-list.js";
import { sendFiles } from "./sending.js";

const SAMPLE = "Sample quiz";

export function startPage({ onNewTemplate }) {
  let files = [];
  const [chosen, refusal] = [h("ul.chosen", { "aria-label": "Chosen files" }), complaint()];
  const name = h("input", { maxlength: 200, autocomplete: "off" });
  const read = h("button.primary");
  const method = methodChoice();
  const templates = templateList(method.offer);
  const batches = batchList();
  const sample = button("Try a sample", () => refusal.over(trySample));

  const add = (more) => setFiles([...files, ...more]);
  const zone = h(
    ".drop-zone",
    h(
      "p",
      hasTouchScreen()
        ? "Take a photo of each page, or choose files."
        : "Drop PDFs, photos, a zip or a folder here.",
    ),
    h(
      ".row",
      cameraButton(add),
      fileButton("Choose files", add, { multiple: true, accept: `${PAGE_FILES},.zip` }),
      !hasTouchScreen() && fileButton("Choose a folder", add, { webkitdirectory: true }),
    ),
  );
  acceptDrops(zone, add);
  warnBeforeLeaving(() => files.length); // a photo from the camera is kept nowhere else

  function setFiles(next) {
    files = next;
    const item = (file) => {
      const drop = () => setFiles(files.filter((other) => other !== file));
      const named = { class: "quiet", "aria-label": `Remove ${file.name}` };
      return h("li", h("bdi", file.name), button("Remove", drop, named));
    };
    fill(chosen, files.map(item));
    read.textContent = files.length ? `Read ${plural(files.length, "file")}` : "Read";
    read.disabled = !files.length;
    name.placeholder = stamped(files.length === 1 ? files[0].name.replace(/\.\w+$/, "") : "Pages");
  }

  function submit() {
    begin(name.value.trim() || name.placeholder, files, method.read());
    name.value = "";
    setFiles([]);
  }

  async function trySample() {
    const fetched = async (name) => new File([await getBlob(`samples/${name}`)], name);
    [sample.disabled, sample.textContent] = [true, "Making the sample…"];
    try {
      const { id } =
        templates.named(SAMPLE) ??
        (await post("templates", formWith(await fetched("form.ink"), { name: SAMPLE })));
      begin(stamped("Sample"), [await fetched("scans.pdf")], { template: [id] });
    } finally {
      [sample.disabled, sample.textContent] = [false, "Try a sample"];
    }
  }

  const newTemplate = () => onNewTemplate(files.find(({ name }) => !/\.zip$/i.test(name)));
  const element = h(
    "div",
    h(".title-row", h("h1", "Documents. ", h("em", "From paper to a spreadsheet."))),
    h(
      ".halves",
      form(
        ".figures",
        submit,
        figure(
          "1. Bring the pages",
          null,
          zone,
          chosen,
          h(".row.offer", h("span.note", "Nothing to hand?"), sample),
          refusal.element,
        ),
        figure(
          "2. Say how to read them",
          "A ruled table is found by itself. A form needs a template: one sheet, with its fields marked.",
          method.element,
          h(
            ".row",
            button("Make a template", newTemplate),
            h("a.button", { href: "#documents/design" }, "Design a form"),
          ),
        ),
        figure("3. Read them", null, h(".row.grow", field("Name of this batch", name), read)),
      ),
      h(
        ".figures",
        figure("Batches", null, batches.element),
        figure("Templates", null, templates.element),
      ),
    ),
  );
  setFiles([]);

  return {
    element,
    choose: method.choose,
    enter: () => Promise.all([templates.refresh(), batches.refresh()]),
    leave: batches.stop,
  };
}

function begin(batch, files, how) {
  sendFiles(batch, files, how);
  location.hash = linkToBatch(batch);
}

const stamped = (stem) => `${stem.slice(0, 100)} ${new Date().toLocaleString("sv")}`;
