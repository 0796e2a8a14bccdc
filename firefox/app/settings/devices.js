/** The browsers that are paired, and a way to pair one more. */

import { loadAccount, saveAccount } from "../lib/account.js";
import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { live } from "../lib/live.js";
import { attempt, field, formModal, iconButton, modal, toast } from "../lib/parts.js";
import { socket } from "../lib/socket.js";
import { day, when } from "../lib/time.js";
import { View } from "../lib/view.js";
import { sectionHead } from "./section.js";

/** @typedef {{id: number, name: string, paired: string, last_seen: string}} Device */

const LOOPBACK = /^(127\.|localhost$|\[::1\]$)/;
const ONLY_HERE =
  "This link works on my machine alone. For a phone, set BROWSER_HOST so that I can be reached, and use that address.";

export class Devices extends View {
  #list = live(
    () => api.get("/devices"),
    (/** @type {{devices: Device[], current: number}} */ { devices, current }) => [
      h("ul", { class: "list" }, ...devices.map((device) => this.#row(device, device.id === current))),
    ],
  );

  connectedCallback() {
    const pair = h("button", { onclick: () => attempt(pairAnother) }, icon("plus"), "Pair another");
    const head = sectionHead("Devices", "Each can read all that I know, until you revoke it.", pair);
    fill(this, h("section", { class: "stack" }, head, this.#list.element));
    socket.watch("devices", this.#list.load, this.signal);
  }

  /**
   * @param {Device} device
   * @param {boolean} isThis
   * @returns {HTMLElement}
   */
  #row(device, isThis) {
    const { id, name, paired, last_seen } = device;
    return h(
      "li",
      { "data-key": id },
      h(
        "div",
        { class: "grow" },
        h("p", { class: "row" }, h("bdi", {}, name), isThis && h("span", { class: "badge good" }, "This one")),
        h("p", { class: "muted" }, "Paired: ", when(paired, day(paired)), " · Last seen: ", when(last_seen)),
      ),
      iconButton("edit", `Rename ${name}`, () => this.#rename(device)),
      isThis
        ? h("button", { class: "quiet", onclick: () => signOut(device) }, "Sign out")
        : iconButton("trash", `Revoke ${name}`, () => this.#revoke(device)),
    );
  }

  /** @param {Device} device */
  #rename({ id, name }) {
    const input = h("input", { value: name, required: true, maxlength: 60 });
    const submit = () => api.put(`/devices/${id}`, { name: input.value }).then(this.#list.load);
    formModal({ title: "Rename this device", action: "Rename", submit }, field("Device name", input));
  }

  /** @param {Device} device */
  #revoke({ id, name }) {
    const submit = () => api.delete(`/devices/${id}`).then(this.#list.load);
    const text = h("p", {}, `“${name}” is signed out at once, and needs a new code to come back.`);
    formModal({ title: "Revoke this device?", action: "Revoke", danger: true, submit }, text);
  }
}

/** @param {Device} device */
function signOut({ id }) {
  const submit = () => api.delete(`/devices/${id}`).then(() => saveAccount(null));
  const text = h("p", {}, "This browser needs a new code to come back. Nothing that I know is lost.");
  formModal({ title: "Sign out?", action: "Sign out", danger: true, submit }, text);
}

/** The dialog closes by itself once the code has been used. */
async function pairAnother() {
  const [{ code }, account, before] = await Promise.all([
    api.post("/pairing-codes"),
    loadAccount(),
    api.get("/devices"),
  ]);
  const url = new URL(`/#pair=${code}`, account?.address);
  const dialog = modal(
    "Pair another device",
    h(
      "div",
      { class: "stack" },
      h("h2", {}, "Pair another device"),
      h("p", { class: "muted" }, "Type this code there, or open the link. It works once, for five minutes."),
      h("p", { class: "pairing-code" }, code),
      field(
        "Link",
        h("input", { readonly: true, value: url.href, onfocus: (event) => event.target.select() }),
        LOOPBACK.test(url.hostname) ? ONLY_HERE : undefined,
      ),
      h("div", { class: "row end" }, h("button", { autofocus: true, onclick: () => dialog.close() }, "Done")),
    ),
  );

  async function closeIfUsed() {
    const known = new Set(before.devices.map((/** @type {Device} */ { id }) => id));
    const added = (await api.get("/devices")).devices.find((/** @type {Device} */ { id }) => !known.has(id));
    if (!added) return;
    dialog.close();
    toast(`“${added.name}” is paired.`);
  }

  const closed = new AbortController();
  dialog.addEventListener("close", () => closed.abort());
  socket.watch("devices", () => attempt(closeIfUsed), closed.signal);
}

customElements.define("penny-devices", Devices);
