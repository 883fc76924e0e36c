// The first step: promise, exclusion or neither.

import { badge, button, el, prose } from "./dom.js";
import { KINDS, passages, placeOf, pointAt, quote } from "./model.js";

const MEANINGS = [
  ["p", "property", "Promise", "A report that breaks it is a vulnerability."],
  ["x", "closing", "Exclusion", "A report that it covers can be closed."],
  ["n", "background", "Neither", "It settles no report."],
];

export const passagesStep = {
  name: "passages",
  title: "Passages",
  empty: "tmbot is unsure of no passage. To correct one all the same, click it in the model.",

  onPick: (passage, page) => page.visit({ id: passage.id, title: passage.title, done: false }),

  card(item, page) {
    const passage = passages.get(item.id);
    const isNeither = !["property", "closing"].includes(passage.kind);
    const current = isNeither ? "background" : passage.kind;
    // "Neither" leaves a duty a duty.
    const say = (kind) => page.decide("confirm-passage", { id: item.id, kind: kind === current ? passage.kind : kind });
    const choice = ([key, kind, name, meaning]) => {
      const node = button(key, [el("strong", name), " ", el("span.faint", meaning)], () => say(kind), ".choice");
      node.classList.toggle("chosen", kind === current && !passage.unsure);
      return node;
    };
    pointAt(item.id);
    return {
      body: [
        el("p.meta", item.done ? badge("confirmed", "property") : passage.unsure ? badge("unsure", "unsure") : badge(passage.certainty), placeOf(passage)),
        el("h2", "What is this passage?"),
        quote(passage),
        el("p.faint", prose(reasonFor(passage))),
      ],
      actions: [
        el("div.choices", MEANINGS.map(choice)),
        !passage.unsure && el("div.row", button("Enter", `Confirm: ${KINDS[current]}`, () => say(current), ".primary")),
      ],
    };
  },
};

function reasonFor(passage) {
  const why = passage.why ? `: ${passage.why}` : "";
  if (passage.unsure) return `tmbot cannot tell, and leaves it out until you say${why}.`;
  return `${passage.certainty === "guessed" ? "tmbot guesses" : "It is read as"} “${KINDS[passage.kind]}”${why}.`;
}
