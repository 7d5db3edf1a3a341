// Aborting at every move of a slider would show nothing until it rests, so a young request may end.
const PATIENCE_MS = 200;

/**
 * A lane in which one task runs at a time and only the newest waits, so that a stale reply never
 * lands after a fresh one. A task that keeps a newer one waiting too long is aborted.
 */
export function latestOnly() {
  /** @typedef {(signal: AbortSignal) => Promise<void>} Task */
  /** @type {Task | null} */
  let waiting = null;
  /** @type {{ controller: AbortController, began: number } | null} */
  let running = null;
  let timer = 0;

  async function startWaiting() {
    clearTimeout(timer);
    running?.controller.abort();
    running = null;
    if (!waiting) return;
    const task = waiting;
    const turn = { controller: new AbortController(), began: performance.now() };
    [running, waiting] = [turn, null];
    try {
      await task(turn.controller.signal);
    } catch (error) {
      if (!turn.controller.signal.aborted) reportError(error);
    }
    if (running !== turn) return;
    running = null;
    startWaiting();
  }

  return (/** @type {Task} */ task) => {
    const first = !waiting;
    waiting = task;
    if (!first) return;
    // Tasks start outside the caller's effect, so what they read does not become its dependency.
    if (running) timer = setTimeout(startWaiting, running.began + PATIENCE_MS - performance.now());
    else queueMicrotask(startWaiting);
  };
}
