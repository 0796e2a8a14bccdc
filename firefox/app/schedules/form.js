/** Sets or changes one schedule, and shows how its timing is understood while it is typed. */

import { api, reason } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { choices, field, formModal } from "../lib/parts.js";

/** @typedef {{next_run: string, next_run_in_words: string, repeat: string | null}} Understood */
/** @typedef {Understood & {id: number, number: number, kind: Kind, task: string, failing: boolean}} Schedule */
/** @typedef {keyof typeof KINDS} Kind */

const KINDS = { task: "Task", reminder: "Reminder" };
const EXPLAINED = { task: "I look it up, and send you what I find.", reminder: "I send you these very words." };
const EXAMPLES = { task: "The weather forecast", reminder: "Put the bins out" };
const TYPING_MS = 300;

/** @param {Understood} timing */
export function inWords({ repeat, next_run_in_words }) {
  return {
    repeat: repeat ? repeat[0].toUpperCase() + repeat.slice(1) : "Once",
    next: `${repeat ? "Next" : "Due"}: ${next_run_in_words}`,
  };
}

/**
 * @param {Schedule | null} old
 * @param {() => unknown} saved
 */
export function edit(old, saved) {
  let kind = old?.kind ?? "task";
  const task = h("textarea", { rows: 3, required: true, autofocus: true, dir: "auto" }, old?.task);
  const explained = h("p", { class: "muted" });
  const placeholder = old ? "Leave empty to keep it" : "every weekday at 7.30";
  const timing = h("input", { required: !old, maxlength: 200, autocomplete: "off", placeholder });

  /** @param {Kind} chosen */
  function choose(chosen) {
    kind = chosen;
    explained.textContent = EXPLAINED[kind];
    task.placeholder = EXAMPLES[kind];
  }

  async function submit() {
    const body = { kind, task: task.value, timing: timing.value.trim() || (old ? null : "") };
    await (old ? api.put(`/schedules/${old.id}`, body) : api.post("/schedules", body));
    saved();
  }

  choose(kind);
  formModal(
    { title: old ? "Edit schedule" : "New schedule", action: "Save", submit },
    choices("Kind", KINDS, kind, choose),
    explained,
    field("What", task),
    field("When", timing),
    preview(timing, old),
  );
}

/**
 * @param {HTMLInputElement} timing
 * @param {Understood | null} kept What an empty field stands for.
 */
function preview(timing, kept) {
  const element = h("div", { class: "understood muted", role: "status" });
  let pause = 0;

  /** @param {Understood} understood */
  function told(understood) {
    const { repeat, next } = inWords(understood);
    return [h("strong", {}, repeat), next];
  }

  async function show() {
    const typed = timing.value;
    const blank = kept ? told(kept) : ["Like “in 20 minutes”, “tomorrow at 7.30pm” or “Mondays at noon”."];
    const lines = typed.trim()
      ? await api.post("/schedules/preview", { timing: typed }).then(told, (error) => [reason(error)])
      : blank;
    if (typed === timing.value) fill(element, ...lines);
  }

  timing.addEventListener("input", () => {
    clearTimeout(pause);
    pause = setTimeout(show, TYPING_MS);
  });
  show();
  return element;
}
