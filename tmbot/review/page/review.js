// The walk through the steps: what is shown, what is saved, and the keys.

import { button, byId, el, fill, kbd, openDialog, pickFrom, prose } from "./dom.js";
import { proposalsStep, questionsStep, showPreview } from "./edits.js";
import { endingStep } from "./ending.js";
import { showModel } from "./model.js";
import { passagesStep } from "./passages.js";
import { reportsStep } from "./reports.js";

const ALL_STEPS = [passagesStep, reportsStep, proposalsStep, questionsStep, endingStep];
const POLL_MILLISECONDS = 1500;
const KEYS = [
  [["Enter"], "Confirm what is chosen, and go on"],
  [["1", "9", "↑", "↓"], "Choose another passage for a report"],
  [["/"], "Find any passage; or click it in the model"],
  [["←", "→"], "Go back, or skip"],
  [["[", "]"], "The step before, or after"],
  [["g"], "Go to anything in this step"],
  [["m"], "Scroll the model with the arrows; Esc comes back"],
  [["u"], "Undo"],
];

let steps = ALL_STEPS;
let step = steps[0];
let item = null;
let card = {};
let status = { revision: -1 }; // of the files, as the page shows them
let toRenew = null; // the only reports to show, after a change of the model
let problem = ""; // why the last look at the files failed
let isOver = false;
const lists = new Map(); // each step's items, in the order in which they first came
const current = new Set(); // the steps whose lists are of this revision

class Outdated extends Error {}

async function call(name, request = {}) {
  const body = JSON.stringify({ ...request, revision: status.revision });
  const response = await fetch(name, { method: "POST", body }).catch(() => null);
  if (!response || response.status === 403) throw new Error("tmbot has stopped. Your decisions are saved; run `tmbot review` to go on.");
  const reply = await response.json();
  if (!response.ok) throw new (response.status === 409 ? Outdated : Error)(reply.error);
  return reply;
}

/** A view that is of other files than the rest of the page is never shown. */
async function ask(name, request) {
  const reply = await call(name, request);
  if (reply.status.revision !== status.revision) throw new Outdated("");
  return reply;
}

const isBusy = () => document.body.ariaBusy === "true";

/** One thing at a time. A key that comes meanwhile is dropped, since it would decide what nobody has seen. */
async function run(work) {
  if (isBusy()) return;
  document.body.ariaBusy = "true";
  warn("");
  try {
    await work().catch(async (error) => {
      if (!(error instanceof Outdated)) throw error;
      await catchUp(error.message);
    });
  } catch (error) {
    warn(error.message);
  }
  document.body.ariaBusy = "false";
}

function warn(text) {
  const dialog = byId("dialog");
  const words = prose(/^[a-z]+ /.test(text) && !text.startsWith("tmbot") ? text[0].toUpperCase() + text.slice(1) : text);
  dialog.querySelector("[role=alert]")?.remove();
  if (text && dialog.open) dialog.lastChild.before(el("p.note.bad", { role: "alert" }, words));
  fill(byId("alert"), !dialog.open && words);
}

const say = (text) => fill(byId("status"), text);

async function reload() {
  const model = await call("model");
  status = model.status;
  current.clear();
  showModel(model, (passage) => isBusy() || (card.onPick ?? step.onPick)?.(passage, page));
}

async function catchUp(refusal) {
  const draft = [...document.querySelectorAll("textarea")].find((area) => area.dataset.edited)?.value;
  byId("dialog").close();
  await reload();
  await show(step, item?.id);
  const files = status.changed_outside;
  const what = files.length ? `${files.slice(0, 3).join(", ")}${files.length > 3 ? " and more" : ""} changed on disk` : "Another tab has saved something";
  warn(`${what}, and this page has caught up.${refusal ? " Your last decision was not saved: look again." : ""}${draft ? ` You had typed: ${draft}` : ""}`);
}

async function itemsOf(wanted) {
  if (wanted === endingStep) return [];
  if (!current.has(wanted)) {
    const fresh = new Map((await ask(wanted.name)).items.map((one) => [one.id, one]));
    const kept = (lists.get(wanted) ?? []).map((old) => fresh.get(old.id) ?? (old.isWritten && { ...old, done: true })).filter(Boolean);
    const known = new Set(kept.map((one) => one.id));
    lists.set(wanted, [...kept, ...[...fresh.values()].filter((one) => !known.has(one.id))]);
    current.add(wanted);
  }
  return listed(wanted);
}

const listed = (wanted) => (lists.get(wanted) ?? []).filter((one) => !toRenew || toRenew.has(one.id) || one.to_renew);

async function show(wanted, id) {
  const items = await itemsOf(wanted);
  await draw(wanted, items.find((one) => one.id === id) ?? items.find((one) => !one.done) ?? items[0]);
}

async function count() {
  for (const one of steps) if (!one.isSlow) await itemsOf(one);
}

async function draw(wanted, one) {
  if (wanted !== passagesStep) await count(); // there, each decision would cost a replay
  card = one || wanted === endingStep ? await wanted.card(one, page) : emptyCard(wanted);
  [step, item] = [wanted, one];
  fill(byId("card"), card.body);
  fill(byId("actions"), card.actions);
  byId("card").scrollTop = 0;
  drawFrame();
  page.focus();
}

const emptyCard = (wanted) => ({
  body: el("p.empty", prose(wanted.empty)),
  actions: el("div.row", button("Enter", "Go on", () => turn(1), ".primary")),
});

/** To the next thing that is open: later in this step, or else in a later one. */
async function advance() {
  const before = listed(step);
  const passed = new Set(before.slice(0, before.findIndex((one) => one.id === item?.id) + 1).map((one) => one.id));
  for (const later of steps.slice(steps.indexOf(step))) {
    const next = (await itemsOf(later)).find((one) => !one.done && !(later === step && passed.has(one.id)));
    if (next || later === endingStep) return draw(later, next);
  }
}

async function save(name, request) {
  const reply = await call(name, request);
  byId("dialog").close();
  if (reply.item) {
    status = reply.status;
    Object.assign(item, reply.item);
    current.delete(proposalsStep);
  } else {
    if (step === proposalsStep) item.isWritten = true;
    await reload();
  }
  await advance();
  say(`Saved ${status.undo}.`);
}

const undo = () =>
  run(async () => {
    const { undone } = await call("undo");
    await reload();
    await show(ALL_STEPS.find((one) => one.name === undone.step), undone.item);
    say(`Undid ${undone.label}.`);
  });

const turn = (by) => run(() => show(steps[steps.indexOf(step) + by] ?? step));

function move(by) {
  const items = listed(step);
  const next = items[items.indexOf(item) + by];
  if (next) run(() => draw(step, next));
  else turn(by);
}

function drawFrame() {
  const tab = (one) => {
    const items = listed(one);
    const done = items.filter((each) => each.done).length;
    const tally = lists.has(one) && el("span.count", items.length ? `${done}/${items.length}` : "none");
    const bar = el("progress", { max: items.length || 1, value: done, ariaHidden: "true" });
    const title = toRenew && one === reportsStep ? "Rulings to renew" : one.title;
    return el("button.step", { onclick: () => run(() => show(one)), ariaCurrent: one === step ? "step" : null }, el("span", title, " ", tally), bar);
  };
  fill(byId("steps"), steps.map(tab));
  const undoing = button("u", "Undo", undo, ".quiet");
  Object.assign(undoing, { disabled: !status.undo, title: status.undo ? `Undo ${status.undo}` : "" });
  fill(byId("tools"), undoing, button("?", "Keys", showKeys, ".quiet"));
  const items = listed(step);
  const position = items.indexOf(item) + 1;
  fill(
    byId("pager"),
    items.length > 0 && button("g", position ? `${position} of ${items.length}` : "List", showList, ".quiet.list"),
    button("ArrowLeft", "Back", () => move(-1), ".quiet"),
    step !== endingStep && [
      button("ArrowRight", item?.done ? "Next" : "Skip", () => move(1), ".quiet"),
      button("]", "Next step", () => turn(1), ".quiet"),
    ],
  );
}

function showList() {
  const entry = (one) => ({ one, text: `${one.title} ${one.done ? "done" : "open"}`, node: () => el("span.text", badgeOf(one), prose(one.title)) });
  const badgeOf = (one) => el(`span.badge.${one.done ? "property" : "plain"}`, one.done ? "done" : "open");
  pickFrom(step.title, listed(step).map(entry), ({ one }) => run(() => draw(step, one)));
}

function showKeys() {
  openDialog("Keys", el("dl.keys", KEYS.map(([keys, what]) => [el("dt", keys.map(kbd)), el("dd", what)])), el("p.faint", "Every other key is shown on its button."));
}

/** What a step's card may do. */
const page = {
  ask,
  say,
  focus: () => byId("card").focus(),
  visit: (one) => run(() => draw(step, listed(step).find((each) => each.id === one.id) ?? one)),
  decide: (name, request) => run(() => save(name, request)),
  preview: (name, request) =>
    run(async () => {
      const preview = await call(name, request);
      showPreview(preview, () => page.decide("write", { preview: preview.preview }));
    }),
  left: () => steps.map((one) => [one.title, listed(one).filter((each) => !each.done).length]).filter(([, open]) => open),
  isRenewing: () => Boolean(toRenew),
  reviewEverything: () =>
    run(() => {
      [toRenew, steps] = [null, ALL_STEPS];
      return begin();
    }),
  stop: () =>
    run(async () => {
      await call("stop");
      isOver = true;
      for (const id of ["steps", "tools", "pager"]) fill(byId(id));
      fill(byId("actions"), el("p", "The review has ended. You can close this tab."));
    }),
};

async function begin() {
  await count();
  [step, item] = [steps[0], null];
  await advance();
}

async function start() {
  await reload();
  const stale = (await itemsOf(reportsStep)).filter((one) => one.to_renew);
  if (stale.length) [toRenew, steps] = [new Set(stale.map((one) => one.id)), [reportsStep, endingStep]];
  await begin();
}

async function poll() {
  if (isOver || isBusy() || document.hidden) return;
  const asked = status.revision;
  try {
    const now = (await call("status")).status;
    if (problem) warn((problem = ""));
    if (asked === status.revision && now.revision !== asked) await run(asked < 0 ? start : () => catchUp(""));
  } catch (error) {
    if (!isOver && error.message !== problem) warn((problem = error.message));
  }
}

function onKey(event) {
  const { key, target } = event;
  if (event.defaultPrevented || event.isComposing || event.metaKey || (event.ctrlKey && !event.altKey)) return;
  if (event.altKey && key.length > 1) return; // the browser's own, such as Back
  const dialog = byId("dialog");
  if (key === "Enter" && event.repeat) return event.preventDefault(); // a held key must not confirm a row of reports
  if (key === "Enter" && target.matches("button, a, summary")) return;
  if (key === "Escape") return dialog.open || page.focus();
  const isTyping = target.matches("textarea, select, input[type=text]");
  if (isTyping && (key !== "Enter" || event.shiftKey)) return;
  const by = { ArrowDown: 1, ArrowUp: -1 }[key];
  const pressed = [...(dialog.open ? dialog : document).querySelectorAll("[aria-keyshortcuts]")].find(
    (node) => node.ariaKeyShortcuts === key && node.checkVisibility(),
  );
  const own = { "[": () => turn(-1), m: () => byId("model").focus() }[key];
  const moving = by && card.onMove && target !== byId("model") && (() => card.onMove(by));
  const action = pressed ? () => pressed.click() : !dialog.open && (own || moving);
  if (!action) return;
  event.preventDefault();
  if (!isBusy() && (!event.repeat || key.startsWith("Arrow"))) action();
}

document.addEventListener("keydown", onKey);
document.addEventListener("input", (event) => (event.target.dataset.edited = "yes"));
document.addEventListener("visibilitychange", poll);
byId("dialog").addEventListener("close", () => byId("dialog").open || page.focus());
setInterval(poll, POLL_MILLISECONDS);
document.body.ariaBusy = "false";
run(start);
