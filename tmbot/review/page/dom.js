// Every node of the page is made here. A string always becomes a text node.

export const byId = (id) => document.getElementById(id);

const shown = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** `el("p.faint", {id: "x"}, "text")`. The properties are optional, and an absent child is left out. */
export function el(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  if (children[0]?.constructor === Object) Object.assign(node, children.shift());
  node.append(...shown(children));
  return node;
}

export function fill(node, ...children) {
  node.replaceChildren(...shown(children));
}

/** Text whose `code spans` are set as code. */
export function prose(text) {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? el("code", part) : part));
}

export const counted = (count, noun, plural = `${noun}s`) => `${count} ${count === 1 ? noun : plural}`;

const KEY_NAMES = { Escape: "Esc", ArrowLeft: "←", ArrowRight: "→" };
export const kbd = (key) => el("kbd", KEY_NAMES[key] ?? key);

/** A key presses the button that shows it, so no key exists without a button, or does anything else. */
export function button(key, label, onclick, classes = "") {
  const node = el(`button${classes}`, { type: "button", onclick }, key && kbd(key), el("span.label", label));
  if (key) node.setAttribute("aria-keyshortcuts", key);
  return node;
}

export const badge = (text, tone = "plain") => el(`span.badge.${tone}`, text);

export const field = (label, input) => el("label.field", el("span", label), input);

export function openDialog(title, ...children) {
  const dialog = byId("dialog");
  dialog.ariaLabel = title;
  fill(dialog, el("div.top", el("h2", title), button("Escape", "Close", () => dialog.close(), ".quiet")), children);
  if (!dialog.open) dialog.showModal();
  return dialog;
}

const MOST_FOUND = 100;

/** Search among `entries` of `{text, node()}` and pick one, by keys or by mouse. */
export function pickFrom(title, entries, onPick) {
  let found = [];
  let at = 0;
  const list = el("div.found", { role: "listbox", id: "found", ariaLabel: title });
  const input = el("input", { type: "text", placeholder: "Type to search", role: "combobox", ariaLabel: title, ariaExpanded: "true" });
  const pick = (entry) => {
    dialog.close();
    onPick(entry);
  };
  const draw = () => {
    const words = input.value.toLowerCase().split(/\s+/);
    const all = entries.filter((entry) => words.every((word) => entry.text.toLowerCase().includes(word)));
    found = all.slice(0, MOST_FOUND);
    at = Math.max(0, Math.min(at, found.length - 1));
    const option = (entry, index) =>
      el("div.entry", { role: "option", id: `found-${index}`, ariaSelected: String(index === at), onclick: () => pick(entry) }, entry.node());
    const more = all.length - found.length;
    fill(list, found.map(option), more ? el("p.faint", `${more} more: type to narrow them.`) : "", !all.length && el("p.faint", "Nothing has these words."));
    input.setAttribute("aria-activedescendant", `found-${at}`);
    list.children[at].scrollIntoView({ block: "nearest" });
  };
  input.setAttribute("aria-controls", "found");
  input.oninput = () => {
    at = 0;
    draw();
  };
  input.onkeydown = (event) => {
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!move && event.key !== "Enter") return;
    event.preventDefault();
    if (move) {
      at += move;
      draw();
    } else if (found[at]) pick(found[at]);
  };
  const dialog = openDialog(title, input, list);
  draw();
  input.focus();
}
