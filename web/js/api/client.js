// The only module that talks to the service.

import { storedKey } from "./key.js";
import { Problem, problemIn, unreachable } from "./problem.js";

const ROOT = "api/v1/";
const SLOW_MS = 10_000;
const DEADLINE_MS = 60_000;
const SLOWEST_BYTES_PER_MS = 10;
const FILE_WORK_MS = 120_000;

/** Emits `unreachable`, `key_required` and `overdue`, which concern the whole page. */
export const troubles = new EventTarget();
/** The requests that ought to have had their replies by now. */
export const overdue = new Set();

export const get = (path, query, more) => request("GET", path, { query, ...more });
export const getBlob = (path, query) => request("GET", path, { query, as: "blob" });
export const put = (path, body, more) => request("PUT", path, { body, ...more });
export const post = (path, body, more) => request("POST", path, { body, ...more });
export const remove = (path, more) => request("DELETE", path, more);

async function request(method, path, options = {}) {
  const {
    query = {},
    body,
    as = "json",
    key = storedKey(),
    root = ROOT,
    signal,
    keepalive,
  } = options;
  const headers = { ...options.headers, ...(key && { Authorization: `Bearer ${key}` }) };
  const isJson = body && !(body instanceof FormData);
  if (isJson) headers["Content-Type"] = "application/json";
  const files = body instanceof FormData ? body.getAll("file") : [];
  for (const file of files) await checkReadable(file);

  const watch = watched(signal, files);
  let response;
  try {
    const sent = { method, headers, body: isJson ? JSON.stringify(body) : body, keepalive };
    response = await fetch(root + path + queryString(query), { ...sent, signal: watch.signal });
    if (response.ok) return response.status === 204 ? null : await response[as]();
  } catch (error) {
    throw signal?.aborted ? error : announce(unreachable());
  } finally {
    watch.end();
  }
  throw announce(await problemIn(response));
}

/** Reports a request that hangs, and in the end abandons it. Files are given longer. */
function watched(callersSignal, files) {
  const controller = new AbortController();
  const abort = () => controller.abort();
  const bytes = files.reduce((total, { size }) => total + size, 0);
  const extra = files.length && FILE_WORK_MS + bytes / SLOWEST_BYTES_PER_MS;
  const timers = [
    setTimeout(() => announceOverdue(overdue.add(controller)), SLOW_MS + extra / 4),
    setTimeout(abort, DEADLINE_MS + extra),
  ];
  if (callersSignal?.aborted) abort();
  callersSignal?.addEventListener("abort", abort);
  function end() {
    timers.forEach(clearTimeout);
    callersSignal?.removeEventListener("abort", abort);
    if (overdue.delete(controller)) announceOverdue();
  }
  return { signal: controller.signal, end };
}

const announceOverdue = () => troubles.dispatchEvent(new Event("overdue"));

/** To `fetch`, a file that has gone from the disk looks the same as a service that is away. */
async function checkReadable(file) {
  try {
    await file.slice(0, 1).arrayBuffer();
  } catch {
    const why = "This device cannot open the file. It may have been moved or changed.";
    throw new Problem(why, "unreadable_file");
  }
}

function queryString(query) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

function announce(problem) {
  troubles.dispatchEvent(new Event(problem.status === 401 ? "key_required" : problem.code));
  return problem;
}

/** `options` go beside the files, as JSON. */
export function formWith(files, options) {
  const form = new FormData();
  for (const file of [files].flat()) form.append("file", file);
  if (options) form.append("options", JSON.stringify(options));
  return form;
}

/** A model version, as the API's `model` option names it. */
export const referenceTo = ({ name, version }) => `${name}:${version}`;
