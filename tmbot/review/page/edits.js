// The steps that edit the model: proposals and questions. Each edit is shown before it is written.

import { badge, button, counted, el, field, openDialog, prose } from "./dom.js";
import { kindBadge, passages, pointAt, pointAtLine, quote } from "./model.js";

const SIGNS = { same: " ", gone: "−", new: "+" };

export const proposalsStep = {
  name: "proposals",
  title: "Proposals",
  isSlow: true,
  empty: "tmbot has nothing to propose.",

  card(item, page) {
    if (item.done) return { body: [el("p.meta", badge("adopted", "property")), el("h2", prose(item.title))] };
    const isProperty = item.kind === "property";
    const title = el("input", { type: "text", value: item.name });
    const text = el("textarea", { value: item.text, rows: 3 });
    const boxes = item.reports.map((report) => el("input", { type: "checkbox", checked: true, ariaLabel: `Confirm ${report.id}` }));
    const confirmed = () => item.reports.filter((_, index) => boxes[index].checked).map((report) => report.id);
    const preview = () => {
      const empty = (isProperty ? [title, text] : [text]).find((input) => !input.value.trim());
      if (empty) empty.focus();
      else page.preview("propose", { id: item.id, title: title.value, words: text.value, reports: confirmed() });
    };
    const report = (one, index) => el("div.member", isProperty && boxes[index], el("details", { open: item.reports.length === 1 }, el("summary", prose(one.title)), el("p.report", one.body)));
    pointAt(item.near);
    return {
      body: [
        el("p.meta", isProperty ? badge("new promise", "property") : badge("exception", "closing"), `for ${counted(item.reports.length, "vulnerability", "vulnerabilities")}`),
        el("h2", !item.text ? "Which promise did this break?" : isProperty ? "Does the project promise this?" : "Should this exclusion have an exception?"),
        !item.text && el("p.faint", "tmbot has no words for this one. Write your own, or skip it."),
        !isProperty && quote(passages.get(item.near)),
        isProperty && field("Name", title),
        field("Wording", text),
        item.lets_in.length > 0 && el("p.note", `It would let in ${counted(item.lets_in.length, "report")} that you rejected: ${item.lets_in.join(", ")}.`),
        item.contradicts.length > 0 && el("p.note", prose(`It may contradict ${item.contradicts.map((name) => `“${name}”`).join(", ")}.`)),
        el("h3", isProperty ? "Adopting it confirms that these break it" : "It is to keep these open"),
        item.reports.map(report),
      ],
      actions: el("div.row", button("Enter", "See the change", preview, ".primary"), button("e", "Edit the wording", () => text.focus(), ".quiet")),
    };
  },
};

export const questionsStep = {
  name: "questions",
  title: "Questions",
  empty: "The model has no open questions.",

  card(item, page) {
    pointAtLine(item.line);
    const heading = [
      el("p.meta", item.answered ? badge("answered", "property") : badge("open", "unsure"), item.name, item.blocks > 0 && ` · ${counted(item.blocks, "past report waits", "past reports wait")} for it`),
      el("h2.question", prose(item.text)),
    ];
    if (item.done) return { body: heading };
    const boxes = item.waiting.map(() => el("input", { type: "checkbox", checked: true }));
    const answer = (decision, words = "", stating = "", holding = boxes) => {
      const exceptions = item.waiting.filter((_, index) => holding[index].checked === (decision === "reject"));
      page.preview("answer", { id: Number(item.id), decision, words, exceptions, ...(stating && { stating }) });
    };
    const canAccept = Boolean(item.proposed || item.answered);
    return {
      body: [
        heading,
        item.proposed && [el("h3", "Proposed answer"), el("blockquote", prose(item.proposed))],
        item.waiting.length > 0 && [el("h3", "These guesses wait for it. Untick any that is wrong."), waitingList(item, boxes)],
      ],
      actions: el(
        "div.row",
        canAccept && button("Enter", "Agree: see the change", () => answer("accept"), ".primary"),
        button(canAccept ? "e" : "Enter", canAccept ? "Reword" : "Answer", () => askForWords(item, "reword", boxes, answer), canAccept ? "" : ".primary"),
        (canAccept || item.waiting.length > 0) && button("r", "Reject", () => askForWords(item, "reject", boxes, answer)),
      ),
    };
  },
};

function waitingList(item, boxes) {
  return item.waiting.map((id, index) => {
    const passage = passages.get(id);
    return el("label.member", boxes[index], el("span", passage.disposition && kindBadge(passage), prose(passage.text)));
  });
}

function askForWords(item, decision, ticked, answer) {
  const isRejected = decision === "reject";
  const words = el("textarea", { rows: 3, value: isRejected ? "" : item.proposed });
  const boxes = isRejected ? ticked.map(() => el("input", { type: "checkbox" })) : ticked;
  const ways = { "": "What tmbot thinks fits", property: "A promise", disclaimer: "An exclusion", nothing: "Nothing more" };
  const stating = el("select", Object.entries(ways).map(([value, name]) => el("option", { value }, name)));
  openDialog(
    `${isRejected ? "Reject the answer to" : "Answer"} ${item.name}`,
    el("p", prose(item.text)),
    field(isRejected ? "What holds instead? Without words, the question stays open." : "Your answer", words),
    field("Also state it in the model as", stating),
    isRejected && boxes.length > 0 && [el("h3", "Tick any guess that still holds"), waitingList(item, boxes)],
    el("div.row", button("Enter", "See the change", () => answer(decision, words.value, stating.value, boxes), ".primary")),
  );
  words.select();
}

export function showPreview(preview, write) {
  const accept = button("Enter", "Write it", write, ".primary");
  const confirmed = preview.confirms.length > 0 && [
    el("h3", "It confirms, as your rulings, that these break it"),
    el("ul.files", preview.confirms.map((title) => el("li", prose(title)))),
  ];
  openDialog(
    "Before it is written",
    el("div.scrolls", { tabIndex: 0 }, effectOf(preview), preview.notes.map((note) => el("p.note", prose(note))), preview.files.map(diffOf), confirmed),
    el("div.row", accept),
  );
  accept.focus();
}

function effectOf({ replayed, moves, forgets }) {
  if (replayed === null) return null;
  if (!replayed) return el("p.note", "There are no past reports to try it on.");
  const harms = moves.filter((move) => move.harm);
  const path = (move) => `from ${move.before} to ${move.after}`.replaceAll("-", " ");
  const groups = Map.groupBy(moves.filter((move) => !move.harm), (move) => `${move.is_vulnerability ? "Vulnerabilities" : "Rejected reports"} ${path(move)}`);
  return el(
    "div.effect",
    el("p", el("strong", `Replayed on ${counted(replayed, "report")}, it affects ${moves.length || "none"}.`), forgets.length > 0 && ` It removes your ruling on ${forgets.join(", ")}.`),
    harms.map((move) => el("p.note.bad", `${move.id}: ${move.harm}.`)),
    [...groups].map(([what, some]) => el("p", `${what}: `, el("span.faint", some.map((move) => move.id).join(", ")))),
  );
}

function diffOf({ path, hunks, is_derived }) {
  const line = ([mark, text]) => el(`div.${mark}`, el("span.sign", SIGNS[mark]), el("span", text));
  return el(
    "details.diff",
    { open: !is_derived },
    el("summary", el("code", path), is_derived && el("span.faint", " kept in step")),
    hunks.map((hunk) => [el("div.at", `line ${hunk.line}`), hunk.lines.map(line)]),
  );
}
