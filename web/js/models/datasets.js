// The labelled sets that a job may train on.

import { formWith, get, post, remove } from "../api/client.js";
import { button, field, select, setOptions } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { fileButton } from "../ui/files.js";
import { count } from "../ui/format.js";

/** `attempt` runs an action, and shows why it was refused. */
export function datasetChoice(attempt) {
  let sets = [];
  const choice = select([], { required: true, onchange: describe });
  const findings = h("ul.bullets.note");
  const deleting = button("Delete it", () => attempt(discard), { class: "quiet" });
  const uploading = fileButton("Upload a set", ([file]) => attempt(() => upload(file)), {
    accept: ".zip,.jsonl,.gz",
  });
  const chosen = () => sets.find(({ id }) => id === choice.value);

  function describe() {
    deleting.hidden = !chosen();
    fill(
      findings,
      chosen()?.findings?.map((finding) => h("li", finding)),
    );
  }

  async function refresh(wanted) {
    sets = (await get("datasets")).items;
    setOptions(
      choice,
      sets.map(({ id, name, examples }) => [id, `${name} (${count(examples)})`]),
    );
    if (wanted) choice.value = wanted;
    describe();
  }

  const upload = async (file) => refresh((await post("datasets", formWith(file))).id);

  async function discard() {
    if (!confirm(`Delete the set “${chosen().name}” for good?`)) return;
    await remove(`datasets/${choice.value}`);
    await refresh();
  }

  return {
    element: h(
      "fieldset.stack",
      field("Labelled set", choice),
      findings,
      h(".row", uploading, deleting),
    ),
    refresh,
    id: () => choice.value,
    nameOf: (wanted) => sets.find(({ id }) => id === wanted)?.name,
  };
}
