// Refusals, in words for the person at the page.

const GATEWAY_STATUSES = [502, 503, 504];
const VALIDATORS = ["invalid_request", "bad_recipe"];
const FOR_PROGRAMMERS = /\/api\/|\/docs\b/;

/** A refusal, or the code `unreachable` when there was no reply. */
export class Problem extends Error {
  constructor(detail, code, status = null) {
    super(detail);
    this.code = code;
    this.status = status;
  }

  /** Whether the same request may succeed later. */
  get isPassing() {
    return this.code === "unreachable" || [401, 429, 503].includes(this.status);
  }
}

export const unreachable = () => new Problem("The service cannot be reached.", "unreachable");

/** A reply that is no problem document comes from a proxy. */
export async function problemIn(response) {
  const { status } = response;
  const { detail, code } = (await response.json().catch(() => null)) ?? {};
  if (typeof detail === "string") return new Problem(inPlainWords(detail, code), code, status);
  if (GATEWAY_STATUSES.includes(status)) return unreachable();
  const why = status === 413 ? "as too large. Send a smaller file" : `with the status ${status}`;
  return new Problem(`A proxy in front of the service refused it ${why}.`, "proxy", status);
}

function inPlainWords(detail, code) {
  const sentences = detail.split(/(?<=\.) (?=[A-Z/])/);
  const forPeople = sentences.filter((sentence) => !FOR_PROGRAMMERS.test(sentence)).join(" ");
  return VALIDATORS.includes(code) ? firstFinding(forPeople) : forPeople || detail;
}

/** `length.constrained-int: Input should be …; …` becomes `Length should be ….` */
function firstFinding(findings) {
  const [first] = findings.replace("The recipe's options are wrong: ", "").split(/; (?=[^:;]+: )/);
  const [, path, message] = first.match(/^(\S+|\w+\.[^:]+): (.*)/) ?? [null, "", first];
  const name = path.split(".").findLast((part) => /^[a-z_]+$/.test(part) && part !== "body");
  const subject = name?.replaceAll("_", " ") ?? "it";
  const plain = message
    .replace(/^String should match pattern.*/, "String has a character that is not allowed")
    .replace(/,? unable to parse.*| after validation.*/, "")
    .replace(/^(Input|String|List|Tuple|Dictionary)\b/, subject);
  return plain.charAt(0).toUpperCase() + plain.slice(1).replace(/\.?$/, ".");
}

/** For `catch`: what is gone need not be deleted. */
export function unlessGone(error) {
  if (error.status !== 404) throw error;
}
