/** The controls and states that pages share. `styles/parts.css` has their looks. */

import { reason } from "./api.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";

/** @import {Child} from "./dom.js" */
/** @import {IconName} from "./icons.js" */

const TOAST_MS = 4500;
const TYPING_MS = 200;
let fields = 0;

/**
 * @param {string} title
 * @param {string} subtitle
 * @param {...Child} actions
 */
export function pageHead(title, subtitle, ...actions) {
  const words = h("div", { class: "grow" }, h("h1", {}, title), h("p", { class: "muted" }, subtitle));
  return h("header", { class: "page-head" }, words, ...actions);
}

/**
 * An empty list, or a failure.
 * @param {IconName} name
 * @param {string} title
 * @param {string} text
 * @param {...Child} actions
 */
export function state(name, title, text, ...actions) {
  return h("div", { class: "state" }, icon(name), h("h2", {}, title), h("p", { class: "muted" }, text), ...actions);
}

export function skeleton() {
  return h("div", { class: "skeleton stack", role: "status", "aria-label": "Loading" }, h("div"), h("div"), h("div"));
}

/**
 * @param {IconName} name
 * @param {string} label
 * @param {() => unknown} action If it fails, a toast says why.
 */
export function iconButton(name, label, action) {
  const attributes = { type: "button", class: "quiet", title: label, "aria-label": label };
  return h("button", { ...attributes, onclick: () => attempt(action) }, icon(name));
}

/**
 * One of a few.
 * @template {string} Value
 * @param {string} label
 * @param {Record<Value, string>} options
 * @param {Value} chosen
 * @param {(value: Value) => unknown} choose
 */
export function choices(label, options, chosen, choose) {
  const buttons = /** @type {Value[]} */ (Object.keys(options)).map((value) => {
    const button = h("button", { type: "button", "aria-pressed": String(value === chosen) }, options[value]);
    button.addEventListener("click", () => {
      for (const each of buttons) each.ariaPressed = String(each === button);
      choose(value);
    });
    return button;
  });
  return h("div", { class: "choices", role: "group", "aria-label": label }, ...buttons);
}

/**
 * A row of buttons between which the arrow keys move.
 * @param {string} look Its class.
 * @param {string} label
 * @param {HTMLElement[]} buttons
 */
export function toolbar(look, label, buttons) {
  /** @param {KeyboardEvent} event */
  function move(event) {
    const at = buttons.findIndex((button) => button === event.target);
    const next = buttons[{ ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: buttons.length - 1 }[event.key] ?? -1];
    if (!next) return;
    event.preventDefault();
    next.focus();
  }

  return h("div", { class: look, role: "toolbar", "aria-label": label, onkeydown: move }, ...buttons);
}

/**
 * @param {string} label
 * @param {(words: string) => unknown} search Called once the typing pauses.
 */
export function searchBox(label, search) {
  let pause = 0;
  const box = h("input", { type: "search", placeholder: label, "aria-label": label, maxlength: 200 });
  box.addEventListener("input", () => {
    clearTimeout(pause);
    pause = setTimeout(() => search(box.value.trim()), TYPING_MS);
  });
  return box;
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {string} [help]
 */
export function field(label, control, help) {
  control.id = `field-${++fields}`;
  if (help) control.setAttribute("aria-describedby", `${control.id}-help`);
  const hint = help && h("p", { class: "muted", id: `${control.id}-help` }, help);
  return h("div", { class: "field" }, h("label", { for: control.id }, label), control, hint);
}

/** @param {string} text */
export function toast(text) {
  const note = h("p", {}, text);
  document.querySelector(".toasts")?.append(note);
  setTimeout(() => note.remove(), TOAST_MS);
}

/** @param {() => unknown} action */
export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    toast(reason(error));
  }
}

/**
 * Shown at once, and gone when it is closed. Escape or a click outside closes it.
 * @param {string} label
 * @param {...Child} children
 */
export function modal(label, ...children) {
  const dialog = h("dialog", { "aria-label": label, closedby: "any" }, ...children);
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * A form in a modal. It stays open, with what was typed, until `submit` works.
 * @param {{title: string, action: string, danger?: boolean, submit: () => Promise<unknown>}} form
 * @param {...Child} children
 */
export function formModal({ title, action, danger, submit }, ...children) {
  const problem = h("p", { class: "error", role: "alert" });
  const cancel = h("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const confirm = h("button", { class: danger ? "danger" : "primary" }, action);
  const buttons = h("div", { class: "row end" }, cancel, confirm);
  const form = h("form", { class: "stack" }, h("h2", {}, title), ...children, problem, buttons);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    confirm.disabled = true;
    await submit().then(
      () => dialog.close(),
      (error) => (dialog.open ? (problem.textContent = reason(error)) : toast(reason(error))),
    );
    confirm.disabled = false;
  });
  const dialog = modal(title, form);
  return dialog;
}
