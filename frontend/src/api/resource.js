/** @import { Fault } from "../types.js" */
import { computed, effect, signal } from "@preact/signals-core";
import { Refusal } from "./client.js";
import { latestOnly } from "./latest.js";

/**
 * An answer that follows the state: it is fetched again whenever `ask` returns different JSON, and
 * the last one stays until then. `ask` returns null when nothing is wanted.
 * @template Question, Answer
 * @param {() => Question | null} ask
 * @param {(question: Question, signal: AbortSignal) => Promise<Answer>} fetchAnswer
 */
export function resource(ask, fetchAnswer) {
  const answer = signal(/** @type {Answer | null} */ (null));
  const faults = signal(/** @type {Fault[]} */ ([]));
  const pending = signal(false);
  const asked = computed(() => JSON.stringify(ask()));
  const lane = latestOnly();

  effect(() => {
    const key = asked.value;
    pending.value = true;
    lane(async (abort) => {
      const question = JSON.parse(key);
      try {
        const fresh = question === null ? null : await fetchAnswer(question, abort);
        abort.throwIfAborted();
        answer.value = fresh;
        faults.value = [];
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        answer.value = null;
        faults.value = error.faults;
      }
      pending.value = key !== asked.value;
    });
  });
  return { answer, faults, pending };
}
