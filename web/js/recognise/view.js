// Recognise: handwriting on the left, and what the networks make of it on the right.

import { newestOnly } from "../api/newest.js";
import { Problem } from "../api/problem.js";
import { drawingPad, listenForShortcuts } from "../ink/pad.js";
import { session } from "../session.js";
import { button, keyed, segmented } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { acceptDrops, cameraButton, fileButton, PICTURES } from "../ui/files.js";
import { ask } from "./asking.js";
import { correctionPanel } from "./correction.js";
import { digitEvidence, numberEvidence } from "./evidence.js";
import { LogEntry } from "./logbook.js";
import { constraintFields, exampleButtons } from "./options.js";
import { sheet } from "./sheet.js";
import { uploadTray } from "./uploads.js";
import { verdictPanel } from "./verdict.js";

const PENS = { digit: 15, number: 7 };
const PREVIEW_MS = 300;
const RETRY_MS = 5000;
const MODES = [
  ["digit", "One digit"],
  ["number", "Whole number"],
];

export function recogniseView() {
  let mode = "digit";
  /** What is on the sheet: {question, entry}, with `penDown` or, for an upload, `outcome`. */
  let subject = null;
  let failed = false;
  let [preview, retry] = [null, null]; // timers
  /** By strokes, so that what an undo brings back has its place in the log again. */
  const entries = new WeakMap();

  const pad = drawingPad({ label: "Drawing pad", pen: PENS[mode], onChange: drawn });
  const paper = sheet(pad);
  const modes = segmented("What to read", MODES, changeMode);
  const constraints = constraintFields(askAgain);
  const verdict = verdictPanel();
  const correction = correctionPanel(correct);
  const evidence = { digit: digitEvidence(), number: numberEvidence() };
  const uploads = uploadTray({ onPick: openUpload, onEmpty: () => subject?.outcome && open(null) });
  const [examples, evidenceSlot] = [h(".examples"), h("div")];
  const asNumber = button("Read it as a whole number", () => modes.choose("number"));
  const settings = () => ({ mode, constraints: constraints.read() });
  const upload = (files) => uploads.add(files, settings());
  acceptDrops(paper.element, upload);
  listenForShortcuts(pad);

  const answers = newestOnly({
    ask: ({ question, outcome }, signal) => outcome ?? ask(question, { log: false }, { signal }),
    show: showAnswer,
    fail(error) {
      if (!(error instanceof Problem)) throw error;
      showAnswer(null, subject);
      verdict.refuse(error);
      failed = error.isPassing;
      if (!failed) subject.entry.revise(null);
      // The shell sees to a service that is away or wants a key, but not to one that is busy.
      if ([429, 503].includes(error.status)) retry = setTimeout(open, RETRY_MS, subject);
    },
  });

  function drawn(strokes, { penDown, isUndo }) {
    const drawing = subject?.question.strokes ? subject.entry : null;
    const earlier = isUndo ? entries.get(strokes) : drawing;
    if (isUndo && drawing && drawing !== earlier) drawing.withdraw();
    if (!strokes.length) return open(null);
    const entry = earlier?.takes(strokes) ? earlier : new LogEntry();
    entries.set(strokes, entry);
    open({ question: { strokes, ...settings() }, penDown, entry });
  }

  function openExample(ink) {
    const entry = new LogEntry({ worthLogging: false });
    pad.load(ink.strokes ?? []);
    if (ink.strokes) entries.set(ink.strokes, entry);
    open({ question: { ...ink, ...settings() }, entry });
  }

  function openUpload(upload) {
    pad.load([]);
    open(upload);
    if (upload.question.mode !== mode) modes.choose(upload.question.mode);
  }

  function open(next) {
    if (subject?.entry !== next?.entry) subject?.entry.finish();
    [subject, failed] = [next, false];
    clearTimeout(retry);
    paper.showFile(subject?.question.file ?? null);
    uploads.mark(subject);
    if (!subject) {
      answers.cancel();
      showAnswer(null, null);
      return verdict.invite(mode);
    }
    verdict.pending();
    correction.show({ mode });
    if (!subject.outcome) subject.entry.revise(subject.penDown ? null : subject.question);
    if (!subject.penDown) answers.now(subject);
    // A key with a rate keeps its requests for answers.
    else if (!session.service?.rate_limit) preview ??= setTimeout(askForPreview, PREVIEW_MS);
  }

  function askForPreview() {
    preview = null;
    if (subject?.penDown) answers.soon(subject);
  }

  function askAgain() {
    if (subject?.outcome) uploads.readAgain(subject, settings());
    else if (subject) subject.question = { ...subject.question, ...settings() };
    open(subject);
  }

  function changeMode(chosen) {
    mode = chosen;
    pad.setPen(PENS[mode]);
    element.dataset.mode = mode;
    fill(examples, h("span", "Try"), exampleButtons(mode, openExample));
    fill(evidenceSlot, evidence[mode].element);
    evidence[mode].show(null);
    if (subject?.question.mode !== mode) askAgain();
  }

  function showAnswer(reply, asked) {
    const final = asked === subject && !asked?.penDown ? reply : null;
    if (reply) verdict.show(reply, { penDown: !final });
    if (subject) subject.reply = final;
    if (reply?.distances) session.specimen = { reply, strokes: asked.question.strokes };
    evidence[mode].show(reply, { isPreview: !final });
    paper.showFindings(final);
    correction.show({ mode, reply: final, entry: asked?.entry });
    asNumber.hidden = reply?.reason !== "several_digits";
  }

  async function correct(label) {
    const corrected = subject;
    function show() {
      if (corrected.outcome) uploads.describe(corrected);
      if (corrected.entry === subject?.entry)
        correction.show({ mode, reply: subject.reply, entry: subject.entry });
    }
    const saved = corrected.entry.correct(label);
    show();
    await saved.finally(show);
  }

  const element = h(
    "section.recognise",
    h(".title-row", h("h1", "Write it down. ", h("em", "Watch it read.")), modes.element),
    h(
      ".desk",
      h(
        ".writing",
        paper.element,
        h(
          ".row.tools",
          tool("Undo", "Ctrl Z", "Control+Z Meta+Z", pad.undo),
          tool("Clear", "Esc", "Escape Delete", pad.clear),
          h("span.hint", "Drop or paste pictures, or"),
          fileButton("Upload", upload, { accept: PICTURES, multiple: true }),
          cameraButton(upload),
        ),
      ),
      h(
        ".reading",
        h(".headline", verdict.element, evidence.digit.seen, asNumber, uploads.refusals),
        evidenceSlot,
      ),
      h(".under", examples, constraints.element),
      correction.element,
    ),
    uploads.element,
  );
  changeMode(mode);

  const leave = () => subject?.entry.finish();
  document.addEventListener("visibilitychange", leave);
  for (const type of ["pagehide", "handover"]) addEventListener(type, leave);

  // A view is entered again when the service comes back, or a key is given.
  function enter() {
    if (failed) open(subject);
    else correction.show({ mode, reply: subject?.reply, entry: subject?.entry });
  }

  return { element, enter, leave };
}

const tool = (label, hint, keys, action) =>
  keyed(label, hint, action, { "aria-keyshortcuts": keys });
