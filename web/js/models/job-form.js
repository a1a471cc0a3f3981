// Starting a job. The fields' choices and bounds come from the service's own schema.

import { get, post } from "../api/client.js";
import { session } from "../session.js";
import { field, form, select, setOptions } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { complaint } from "../ui/notices.js";
import { datasetChoice } from "./datasets.js";

const OPTIONS = {
  from_batch: "Only the batch",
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

/** Whether a recipe heeds an option. Those that are not named here, every recipe does. */
const HEEDS = {
  from_batch: (recipe) => recipe.source === "corrections",
  loss: isForDigits,
  distortion: isForDigits,
  initial_range: (recipe) => isForDigits(recipe) && !recipe.starts_from,
};

export function jobForm(onStarted) {
  let offers = { items: [] };
  let [options, layers] = [{}, {}]; // name → {element, read()}
  const recipe = select([], { onchange: choose });
  const [about, fields, refusal] = [
    h("div"),
    h(".options", { onchange: showStrength }),
    complaint(),
  ];
  const tuned = select([]);
  const whichModel = field("Model to tune", tuned);
  const datasets = datasetChoice(attempt);
  // The first click's job may be in before the second click of a pair comes.
  const start = h(
    "button.primary",
    { onclick: (event) => event.detail > 1 && event.preventDefault() },
    "Start training",
  );
  const chosen = () => offers.items.find(({ name }) => name === recipe.value);

  function choose() {
    const { options: usual, needs_dataset } = chosen();
    const schema = offers.options_schema;
    // A model that is fine-tuned keeps its layers.
    const net = !usual.starts_from && LAYER_OPTIONS[usual.architecture.kind];
    const heeded = Object.entries(OPTIONS).filter(([name]) => HEEDS[name]?.(usual) ?? true);
    options = controls(Object.fromEntries(heeded), schema, usual);
    layers = net ? controls(net.labels, schema.$defs[net.definition], usual.architecture) : {};
    options.loss?.element.querySelector("[value=forward]").remove(); // the reader's alone
    fill(
      fields,
      [layers, options].flatMap(Object.values).map(({ element }) => element),
    );
    datasets.element.hidden = datasets.element.disabled = !needs_dataset;
    refusal.say("");
    showStrength();
    describe();
  }

  /** The likeliest one to tune is the model that answers, if it does the recipe's task. */
  function offerModels() {
    const { starts_from } = chosen().options;
    const task = session.models.find(({ name }) => name === starts_from)?.task;
    const names = session.models.filter((model) => model.task === task).map(({ name }) => name);
    const answering = session.answering?.name;
    setOptions(
      tuned,
      names.map((name) => [name, name]),
    );
    tuned.value = names.includes(answering) ? answering : starts_from;
    whichModel.hidden = !names.length;
  }

  function showStrength() {
    options.strength.element.hidden = options.regulariser.read() === "none";
  }

  function describe() {
    const { needs_dataset, summary, data, duration, missing } = chosen();
    offerModels();
    fill(
      about,
      h("p", summary),
      h("p.note", `${data}. About ${duration}.`),
      missing && !needs_dataset && h("p.missing", missing),
    );
  }

  function submit() {
    const { name, options: usual, needs_dataset } = chosen();
    const overrides = changes(options, usual);
    const architecture = changes(layers, usual.architecture);
    if (Object.keys(architecture).length) overrides.architecture = architecture;
    if (tuned.value && tuned.value !== usual.starts_from)
      overrides.model = overrides.starts_from = tuned.value;
    const job = { recipe: name, overrides, dataset: needs_dataset ? datasets.id() : null };
    return attempt(async () => onStarted(await post("jobs", job)));
  }

  async function attempt(action) {
    start.disabled = true;
    await refusal.over(action);
    start.disabled = false;
  }

  async function refresh() {
    [offers] = await Promise.all([get("recipes"), datasets.refresh(), session.refresh()]);
    const isFirst = !recipe.value;
    setOptions(
      recipe,
      offers.items.map(({ name }) => [name, name]),
    );
    if (isFirst) choose();
    else describe();
  }

  datasets.element.hidden = whichModel.hidden = true;
  const parts = [
    field("Recipe", recipe),
    about,
    whichModel,
    datasets.element,
    fields,
    refusal.element,
    start,
  ];
  return {
    element: form(".stack.job-form", submit, parts),
    nameOfSet: datasets.nameOf,
    enter() {
      refusal.say("");
      return refresh();
    },
  };
}

function isForDigits({ architecture }) {
  return architecture.kind in LAYER_OPTIONS;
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
  if (type === "string") {
    const input = h("input", { placeholder: "any" });
    return { input, read: () => input.value || null };
  }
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
