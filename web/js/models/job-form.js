// Starting a job. The fields' choices and bounds come from the service's own schema.

import { formWith, get, post, Problem } from "../api/client.js";
import { field, form, select, setOptions } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";

const OPTIONS = {
  passes: "Passes",
  batch_size: "Batch size",
  optimiser: "Optimiser",
  rate: "Rate η",
  loss: "Loss",
  initial_range: "Initial range ±r",
  regulariser: "Regulariser",
  strength: "Strength λ",
  distortion: "Distortion",
  seed: "Seed",
};
const LAYER_OPTIONS = {
  lenet5: { definition: "LeNet5", labels: { pooling: "S2 and S4", c3: "C3", output: "Output" } },
  nnet: { definition: "NNet", labels: { layers: "Layers", output: "Output" } },
};

export function jobForm(onStarted) {
  let offers = { items: [] };
  let [options, layers] = [{}, {}]; // name → {element, read()}
  const recipe = select([], { onchange: choose });
  const [about, fields, complaint] = [h("div"), h(".options"), h("p.complaint", { role: "alert" })];
  const dataset = select([], { required: true });
  const upload = h("input", { type: "file", accept: ".zip,.jsonl,.gz", onchange: uploadDataset });
  const datasets = h(
    ".stack",
    field("Labelled set", dataset),
    h("label.button", upload, "Upload a set"),
  );
  const start = h("button.primary", "Start training");
  const chosen = () => offers.items.find(({ name }) => name === recipe.value);

  function choose() {
    const { options: usual, needs_dataset, summary, data, duration, missing } = chosen();
    const schema = offers.options_schema;
    // A model that is fine-tuned keeps its layers.
    const net = !usual.starts_from && LAYER_OPTIONS[usual.architecture.kind];
    options = controls(OPTIONS, schema, usual);
    layers = net ? controls(net.labels, schema.$defs[net.definition], usual.architecture) : {};
    fill(
      fields,
      [layers, options].flatMap(Object.values).map(({ element }) => element),
    );
    fill(
      about,
      h("p", summary),
      h("p.note", `${data}. About ${duration}.`),
      missing && !needs_dataset && h("p.missing", missing),
    );
    datasets.hidden = dataset.disabled = !needs_dataset;
    complaint.textContent = "";
  }

  async function submit() {
    const { name, options: usual, needs_dataset } = chosen();
    const overrides = changes(options, usual);
    const architecture = changes(layers, usual.architecture);
    if (Object.keys(architecture).length) overrides.architecture = architecture;
    const job = { recipe: name, overrides, dataset: needs_dataset ? dataset.value : null };
    await complaining(async () => onStarted(await post("jobs", job)));
  }

  function uploadDataset() {
    return complaining(async () => {
      const body = formWith(upload.files[0]);
      upload.value = "";
      const { id } = await post("datasets", body);
      await offerDatasets();
      dataset.value = id;
    });
  }

  async function complaining(attempt) {
    [start.disabled, complaint.textContent] = [true, ""];
    try {
      await attempt();
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      complaint.textContent = error.message;
    } finally {
      start.disabled = false;
    }
  }

  async function offerDatasets() {
    const { items } = await get("datasets");
    setOptions(
      dataset,
      items.map(({ id, name, examples }) => [id, `${name} (${examples})`]),
    );
  }

  async function refresh() {
    [offers] = await Promise.all([get("recipes"), offerDatasets()]);
    const isFirst = !recipe.value;
    setOptions(
      recipe,
      offers.items.map(({ name }) => [name, name]),
    );
    if (isFirst) choose();
  }

  datasets.hidden = true;
  const parts = [field("Recipe", recipe), about, datasets, fields, complaint, start];
  return { element: form(".stack.job-form", submit, parts), refresh };
}

function controls(labels, schema, usual) {
  const labelled = ([name, label]) => {
    const { input, read } = control(schema.properties[name], usual[name]);
    return [name, { element: field(label, input), read }];
  };
  return Object.fromEntries(Object.entries(labels).map(labelled));
}

function control(property, value) {
  if (property.enum) {
    const input = select(property.enum.map((option) => [option, option.replaceAll("_", " ")]));
    input.value = value;
    return { input, read: () => input.value };
  }
  if (property.type === "array") {
    const input = h("input", { value: value.join("-"), required: true, pattern: "\\d+(-\\d+)+" });
    return { input, read: () => input.value.split("-").map(Number) };
  }
  const { type, minimum, maximum } = property.anyOf?.[0] ?? property;
  const bounds = { min: minimum ?? 0, max: maximum, step: type === "integer" ? 1 : "any" };
  const optional = property.anyOf ? { placeholder: "by fan-in" } : { required: true };
  const input = h("input", { type: "number", value, ...bounds, ...optional });
  return { input, read: () => (input.value === "" ? null : input.valueAsNumber) };
}

const changes = (controls, usual) =>
  Object.fromEntries(
    Object.entries(controls)
      .map(([name, { read }]) => [name, read()])
      .filter(([name, value]) => String(value) !== String(usual[name])),
  );
