/** The navigation, and the page that the address names. */

import { Approvals } from "./chat/approvals.js";
import { ChatView } from "./chat/view.js";
import { FeedView } from "./feed/view.js";
import { JournalView } from "./journal/view.js";
import { api } from "./lib/api.js";
import { fill, h } from "./lib/dom.js";
import { icon } from "./lib/icons.js";
import { PROTOCOL, socket } from "./lib/socket.js";
import { View } from "./lib/view.js";
import { LogView } from "./log/view.js";
import { MemoryView } from "./memory/view.js";
import { PrivacyView } from "./privacy/view.js";
import { SchedulesView } from "./schedules/view.js";
import { SettingsView } from "./settings/view.js";

/** @type {{name: string, title: string, icon: import("./lib/icons.js").IconName, View: typeof View}[]} */
const PAGES = [
  { name: "chat", title: "Chat", icon: "chat", View: ChatView },
  { name: "thoughts", title: "Thoughts", icon: "spark", View: FeedView },
  { name: "memory", title: "Memory", icon: "book", View: MemoryView },
  { name: "schedules", title: "Schedules", icon: "clock", View: SchedulesView },
  { name: "journal", title: "Journal", icon: "edit", View: JournalView },
  { name: "log", title: "Prompt log", icon: "list", View: LogView },
  { name: "privacy", title: "Privacy", icon: "shield", View: PrivacyView },
  { name: "settings", title: "Settings", icon: "sliders", View: SettingsView },
];
/** So many fit a row of tabs, beside "More". */
const TABS = 4;
const UNREACHABLE = "Penny can’t be reached. I’ll keep trying, and keep what you type.";
const REFUSED =
  "Penny answers, but her socket is refused. Check BROWSER_ENABLED, and that any proxy passes WebSockets on.";
const OUTDATED = "These pages are from another version of Penny. Reload them, or install the add-on anew.";

function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}

export class Shell extends View {
  #main = h("main", { tabindex: -1 });
  #unread = h("span", { class: "badge accent", hidden: true });
  #links = PAGES.map(({ name, title, icon: picture }) =>
    h("a", { href: `#${name}` }, icon(picture), title, name === "thoughts" && this.#unread),
  );
  #more = h("div", { id: "more", popover: true }, ...this.#links.slice(TABS));

  connectedCallback() {
    const { signal } = this;
    const offline = h("p", { class: "offline", role: "status" });
    const nav = h(
      "nav",
      { class: "rail", "aria-label": "Pages" },
      h("div", { class: "brand" }, h("img", { src: "icon.svg", alt: "" }), "Penny"),
      ...this.#links.slice(0, TABS),
      h("button", { popovertarget: "more" }, icon("more"), "More"),
      this.#more,
    );
    fill(this, nav, h("aside", { class: "notices", "aria-label": "Notices" }, offline, new Approvals()), this.#main);

    // Setting the same words again would have a screen reader repeat them at each try.
    const notify = (/** @type {string} */ text) => offline.textContent !== text && (offline.textContent = text);
    socket.on("lost", ({ refused }) => notify(refused ? REFUSED : UNREACHABLE), signal);
    socket.on("welcome", ({ protocol }) => notify(protocol === PROTOCOL ? "" : OUTDATED), signal);
    socket.on("erased", closeDialogs, signal); // Any of them may show what was forgotten.
    socket.watch("thoughts", () => this.#countUnread(), signal);
    addEventListener("hashchange", () => this.#route(), { signal });
    this.#countUnread();
    this.#route();
  }

  #route() {
    const [name, ...rest] = location.hash.slice(1).split("/");
    const page = PAGES.find((each) => each.name === name) ?? PAGES[0];
    for (const [index, link] of this.#links.entries()) link.ariaCurrent = PAGES[index] === page ? "page" : null;
    this.#more.togglePopover(false);
    closeDialogs();
    document.title = `${page.title} · Penny`;
    this.#main.focus();
    fill(this.#main, Object.assign(new page.View(), { detail: rest.join("/") }));
    this.#main.scrollTop = 0;
  }

  async #countUnread() {
    const { unread } = await api.get("/thoughts/unread").catch(() => ({ unread: 0 }));
    this.#unread.hidden = !unread;
    fill(this.#unread, unread > 99 ? "99+" : `${unread}`, h("span", { class: "unseen" }, " unread"));
  }
}

customElements.define("penny-shell", Shell);
