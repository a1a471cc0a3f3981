/**
 * Asks one question at a time, and shows only the answer to the newest.
 *
 * `now` abandons the question in flight. `soon` waits for its answer and then asks only the last
 * of those that came meanwhile, so a moving pen never outruns the service.
 */
export function newestOnly({ ask, show, fail }) {
  let inFlight = null;
  let waiting = null;

  function cancel() {
    inFlight?.abort();
    inFlight = waiting = null;
  }

  async function now(question) {
    cancel();
    const { signal } = (inFlight = new AbortController());
    try {
      const answer = await ask(question, signal);
      if (!signal.aborted) show(answer, question);
    } catch (error) {
      if (!signal.aborted) fail(error, question);
    }
    if (signal.aborted) return;
    inFlight = null;
    if (waiting) now(waiting.question);
  }

  function soon(question) {
    if (inFlight) waiting = { question };
    else now(question);
  }

  return { now, soon, cancel };
}
