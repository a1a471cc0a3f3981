// The only module that talks to the service.

import { storedKey } from "./key.js";

const ROOT = "api/v1/";

/** A refusal, in the service's own words, or the code `unreachable` when there was no reply. */
export class Problem extends Error {
  constructor(detail, code, status = null) {
    super(detail);
    this.code = code;
    this.status = status;
  }

  /** Whether the same request may succeed later. */
  get isPassing() {
    return ["unreachable", "key_required"].includes(this.code) || this.status === 503;
  }
}

/** Emits `unreachable` and `key_required`, which concern the whole page. */
export const troubles = new EventTarget();

export const get = async (path, query) => (await request("GET", path, { query })).json();
export const getBlob = async (path, query) => (await request("GET", path, { query })).blob();
export const put = async (path, body) => (await request("PUT", path, { body })).json();
export const post = async (path, body, more) =>
  (await request("POST", path, { body, ...more })).json();
export const remove = (path, more) => request("DELETE", path, more);

async function request(method, path, { query = {}, body, ...more } = {}) {
  const headers = {};
  if (storedKey()) headers.Authorization = `Bearer ${storedKey()}`;
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  let response;
  try {
    response = await fetch(ROOT + path + queryString(query), { method, headers, body, ...more });
  } catch (error) {
    throw error.name === "AbortError" ? error : unreachable();
  }
  if (response.ok) return response;
  // A reply that is no problem document comes from a proxy with nothing behind it.
  const { detail, code } = await response.json().catch(() => ({}));
  throw detail ? announce(new Problem(detail, code, response.status)) : unreachable();
}

function queryString(query) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

function unreachable() {
  return announce(new Problem("The service cannot be reached.", "unreachable"));
}

function announce(problem) {
  troubles.dispatchEvent(new Event(problem.code));
  return problem;
}

export function formWith(file) {
  const form = new FormData();
  form.append("file", file);
  return form;
}

/** A model version, as the API's `model` option names it. */
export const referenceTo = ({ name, version }) => `${name}:${version}`;
