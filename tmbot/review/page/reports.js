// The second step: each past report, and the passage that settles it.

import { badge, button, el, field, fill, openDialog, pickFrom, prose } from "./dom.js";
import { kindBadge, passages, placeOf, pointAt } from "./model.js";

const NO_ROUTE = { choice: "no-route" };

export const reportsStep = {
  name: "reports",
  title: "Reports",
  empty: "There are no past reports. `tmbot history fetch` gets them, and this page will notice.",

  async card(item, page) {
    const report = await page.ask("report", { id: item.id });
    const listed = report.choices.map((one) => ({ choice: "passage", ...one }));
    const renewal = report.ruling_state === "stale" && { choice: "renew", passage: report.changes[0]?.passage };
    const actions = el("div");
    let picked = null; // from the model, beyond those listed
    let chosen = renewal || listed.find((one) => one.passage === report.suggested) || (report.label === "MODEL-GAP" && report.ruling_state !== "lost" ? NO_ROUTE : null);

    const choose = (one) => {
      chosen = one;
      draw();
      actions.querySelector(".chosen").scrollIntoView({ block: "nearest" });
      page.focus();
    };
    const onPick = ({ id }) => choose(listed.find((one) => one.passage === id) ?? (picked = { choice: "passage", passage: id }));
    const options = () => [renewal, picked, ...listed, NO_ROUTE].filter(Boolean);
    const row = (one) => {
      const key = one === NO_ROUTE ? "n" : one === renewal ? "r" : one === picked ? "" : String(listed.indexOf(one) + 1);
      const node = button(key, choiceLabel(one, report, one === chosen), () => choose(one), ".choice");
      node.classList.toggle("chosen", one === chosen);
      node.ariaPressed = String(one === chosen);
      return node;
    };
    const draw = () => {
      const confirm = button("Enter", chosen ? meaningOf(chosen, report) : "Choose one", () => page.decide("rule", { id: item.id, ...chosen }), ".primary");
      confirm.disabled = !chosen;
      const top = actions.querySelector(".choices")?.scrollTop ?? 0;
      fill(
        actions,
        el("div.choices.many", options().slice(0, -1).map(row)),
        row(NO_ROUTE),
        el(
          "div.row",
          confirm,
          button("/", "Find", () => findPassage(onPick), ".quiet"),
          report.is_vulnerability && button("o", "Out of scope", () => setAside("accepted", "Why is it out of scope today?", item, page), ".quiet"),
          button("d", "Disputed", () => setAside("contested", "Why do you dispute it?", item, page), ".quiet"),
        ),
      );
      actions.querySelector(".choices").scrollTop = top;
      pointAt(chosen?.passage);
    };
    draw();
    return {
      body: reportNodes(report),
      actions,
      onPick,
      onMove: (by) => choose(options().at(Math.max(options().indexOf(chosen) + by, -1) % options().length)),
    };
  },
};

function reportNodes(report) {
  return [
    el(
      "p.meta",
      report.is_vulnerability ? badge("vulnerability", "unsure") : badge("rejected"),
      report.done && badge(report.ruling_state === "ratified" ? "confirmed" : "set aside", "property"),
      /^https?:\/\//.test(report.url) ? el("a", { href: report.url, target: "_blank", rel: "noreferrer" }, report.id) : el("span", report.id),
      report.date,
    ),
    report.heading && el("h2", prose(report.heading)),
    report.is_miss && el("p.note.bad", missNote(report)),
    report.cries_wolf && el("p.note", "You rejected this report, and the model seems to call it valid."),
    report.doubt && el("p.note", report.doubt),
    report.failure && el("p.note", `It could not be read: ${report.failure}.`),
    report.ruling_note && el("p.note", prose(report.ruling_note)),
    report.changes.map(({ words }) => el("blockquote.words", words.map(([mark, text]) => el({ same: "span", gone: "del", new: "ins" }[mark], text)))),
    el("div.report", paragraphsOf(report.body)),
  ];
}

const missNote = (report) =>
  report.certainty === "confirmed"
    ? "A miss: the model would close this real vulnerability."
    : "A possible miss: the model seems to close this real vulnerability.";

/** Every character stays. Only a line that was wrapped by hand is left to the window to wrap. */
function paragraphsOf(text) {
  return text.split(/(^```[^]*?^```.*$)/m).map((part, index) =>
    index % 2
      ? el("pre", part)
      : part.split(/\n\s*\n/).map((lines) => lines.trim() && el("p", prose(lines.replace(/^\n+|\n+$/g, "").replace(/\n(?<=.{50}\n)(?=[\p{L}`("'[])/gu, " ")))),
  );
}

function choiceLabel(one, report, isChosen) {
  if (one.choice === "renew") return [el("strong", "Renew the ruling"), " ", el("span.faint", "It still holds for the model as it is now.")];
  if (one === NO_ROUTE) {
    const what = report.is_vulnerability ? "The next step proposes a promise." : "The model does not close it.";
    return [el("strong", "No passage fits"), " ", el("span.faint", what)];
  }
  const passage = passages.get(one.passage);
  const source = report.certainty === "confirmed" ? "your ruling" : report.certainty === "read" ? `read by ${report.read_by}` : "tmbot's guess";
  return [
    el("span.text", kindBadge(passage), one.passage === report.suggested && badge(source, "suggested"), prose(passage.text)),
    isChosen && one.evidence && el("span.evidence", prose(one.evidence)),
  ];
}

/** All that Enter would record. */
function meaningOf(chosen, report) {
  if (chosen.choice !== "passage") return chosen === NO_ROUTE ? "Confirm no route" : "Renew";
  const { kind } = passages.get(chosen.passage);
  if (kind === "closing") return report.is_vulnerability ? "Confirm the miss" : "Confirm the close";
  if (kind === "property") return "It breaks this promise";
  if (kind === "misuse") return "It is this misuse";
  return report.is_vulnerability ? "This is a promise, and it breaks it" : "This is an exclusion, and closes it";
}

function findPassage(onPick) {
  const all = [...passages.values()].sort((one, other) => !one.disposition - !other.disposition);
  const entry = (passage) => ({
    id: passage.id,
    text: `${passage.name ?? ""} ${passage.text} ${placeOf(passage)}`,
    node: () => [el("span.text", kindBadge(passage), prose(passage.text)), el("span.faint", placeOf(passage))],
  });
  pickFrom("Find a passage", all.map(entry), onPick);
}

function setAside(choice, question, item, page) {
  const reason = el("input", { type: "text", required: true });
  const save = () => {
    if (!reason.reportValidity()) return;
    dialog.close();
    page.decide("rule", { id: item.id, choice, reason: reason.value });
  };
  const dialog = openDialog(
    `Set ${item.id} aside`,
    el("p.faint", "It stays in the dataset with your reason, and counts in no rate."),
    field(question, reason),
    el("div.row", button("Enter", "Save", save, ".primary")),
  );
  reason.focus();
}
