// Jobs, and the chosen one's learning curves over those of the others.

import { get, post, referenceTo } from "../api/client.js";
import { newestOnly } from "../api/newest.js";
import { write } from "../api/writes.js";
import { lineChart } from "../ui/chart.js";
import { button, figure } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { moment, percent } from "../ui/format.js";
import { report } from "../ui/notices.js";
import { jobForm } from "./job-form.js";

const JOBS_SHOWN = 10;
const POLL_MS = { busy: 700, idle: 5000 };
const PASS = { label: "pass", format: String, whole: true };

const isActive = ({ state }) => state === "queued" || state === "running";
const short = (value) => String(Number(value.toPrecision(3)));

export function trainingPage() {
  let [jobs, chosenId, timer] = [[], null, null];
  const rows = new Map(); // kept from poll to poll, so that a button never moves under the hand
  const list = h("ol.jobs");
  const errors = lineChart({
    x: PASS,
    y: { label: "Error", format: (share) => `${short(100 * share)}%`, log: true },
  });
  const losses = lineChart({ x: PASS, y: { label: "Loss", format: short, log: true } });
  const starter = jobForm((job) => {
    chosenId = job.id;
    polls.now();
  });

  const polls = newestOnly({
    ask() {
      clearTimeout(timer);
      // The queue is served from its old end, so a running job may not be among the newest.
      return Promise.all([get("jobs", { limit: JOBS_SHOWN }), get("jobs", { state: "running" })]);
    },
    show([newest, running]) {
      const older = running.items.filter((job) => !newest.items.some(({ id }) => id === job.id));
      jobs = [...newest.items, ...older];
      show();
      timer = setTimeout(polls.now, jobs.some(isActive) ? POLL_MS.busy : POLL_MS.idle);
    },
    fail(error) {
      report(error);
      timer = setTimeout(polls.now, POLL_MS.idle);
    },
  });

  function show() {
    const chosen = jobs.find(({ id }) => id === chosenId) ?? jobs[0];
    if (jobs.map(({ id }) => id).join() !== [...rows.keys()].join()) {
      rows.clear();
      for (const job of jobs) rows.set(job.id, jobRow(job, { onChoose, onCancel }));
      fill(
        list,
        [...rows.values()].map(({ element }) => element),
      );
    }
    for (const job of jobs)
      rows.get(job.id).show(job, job === chosen, starter.nameOfSet(job.dataset));
    if (chosen)
      plot(
        chosen,
        jobs.filter((job) => job !== chosen),
      );
  }

  function plot(chosen, others) {
    const curve = (job, measure, style, key) => ({
      label: titleOf(job),
      points: job.passes.map((pass) => [pass.number, pass[measure]]),
      style,
      key,
    });
    errors.show([
      curve(chosen, "validation_error", "line-first", "validation"),
      curve(chosen, "training_error", "line-second", "training"),
      ...others.map((job) => curve(job, "validation_error", "earlier", "other runs' validation")),
    ]);
    // Two losses can be compared only if they are the same function.
    const alike = others.filter((job) => lossOf(job) === lossOf(chosen));
    losses.show([
      curve(chosen, "loss", "line-first", "this run"),
      ...alike.map((job) => curve(job, "loss", "earlier", "other runs with this loss")),
    ]);
  }

  function onChoose(job) {
    chosenId = job.id;
    show();
  }

  async function onCancel(job) {
    await write("jobs", () => post(`jobs/${job.id}/cancel`));
    polls.now();
  }

  return {
    label: "Train",
    element: h(
      ".workshop",
      figure("A new job", null, starter.element),
      h(
        ".figures",
        figure("Learning curves", null, h(".charts", errors.element, losses.element)),
        figure(
          "Jobs",
          "A job ends as a new version. It replaces the live one only when you promote it.",
          list,
        ),
      ),
    ),
    enter() {
      starter.enter().then(show);
      polls.now();
    },
    leave() {
      polls.cancel();
      clearTimeout(timer);
    },
  };
}

const lossOf = ({ options }) => [options.architecture.kind, options.loss].join();

function jobRow(job, { onChoose, onCancel }) {
  const about = h("small");
  const name = button([h("b", job.recipe), about], () => onChoose(job));
  const cancel = button("Cancel", () => onCancel(job));
  const made = h("a.code");
  const [state, detail] = [h("span.badge"), h("small")];
  const progress = h("progress", { "aria-label": "Progress" });
  const element = h("li", name, h(".state", state, " ", detail, progress), h("div", cancel, made));

  function show(job, isChosen, set) {
    const data = job.dataset && `on ${set ?? "a deleted set"}`;
    about.textContent = [data, changesOf(job.overrides)].filter(Boolean).join(", ");
    element.dataset.state = state.textContent = job.state;
    name.setAttribute("aria-current", isChosen);
    detail.textContent = detailOf(job);
    cancel.hidden = !isActive(job);
    progress.hidden = job.state !== "running";
    progress.value = shareDone(job);
    made.hidden = !job.model;
    made.textContent = job.model ? referenceTo(job.model) : "";
    const parent = job.start ? `&with=${referenceTo(job.start)}` : "";
    made.href = `#models/versions?compare=${made.textContent}${parent}`;
  }

  return { element, show };
}

function shareDone({ stage, done, total, passes, options }) {
  const ofStage = total ? done / total : 0;
  if (stage === `pass ${passes.length + 1}`) return (passes.length + ofStage) / options.passes;
  return passes.length ? passes.length / options.passes : ofStage;
}

function detailOf({ state, stage, error, passes, created_at }) {
  if (state === "queued") return "waiting for a worker";
  const latest = passes.at(-1)?.validation_error;
  const measured = latest == null ? "" : `; validation error ${percent(latest, 2)}`;
  return error ?? (state === "running" ? (stage ?? "starting") : moment(created_at)) + measured;
}

const titleOf = (job) => `${job.recipe}: ${changesOf(job.overrides)}`;

function changesOf({ architecture, ...others }) {
  const changes = Object.entries({ ...architecture, ...others });
  const inWords = ([name, value]) => `${name.replaceAll("_", " ")} ${[value].flat().join("-")}`;
  return changes.map(inWords).join(", ") || "as the recipe stands";
}
