// The model's pane: its text, with how each passage is read.

import { badge, byId, el, fill, prose } from "./dom.js";

export const KINDS = { property: "promise", closing: "exclusion", duty: "duty", misuse: "misuse", background: "neither" };
const WIDEST_TABLE = 3; // columns; a wider one is set as records, which fit half a window
const SHORT_CELL = 30; // characters; such cells share a line

export const passages = new Map();
let blocks = [];

export function showModel(model, onPick) {
  passages.clear();
  for (const passage of model.passages) passages.set(passage.id, passage);
  blocks = model.blocks.map((block) => ({ ...block, node: blockNode(block, onPick) }));
  const nodes = [];
  let table = null;
  for (const [index, block] of blocks.entries()) {
    block.node.classList.toggle("opens", block.passages[0] !== blocks[index - 1]?.passages[0]);
    if (block.node.tagName !== "TR") {
      table = null;
      nodes.push(block.node);
      continue;
    }
    if (table?.columns !== String(block.columns)) {
      table = { columns: String(block.columns), body: el("tbody") };
      nodes.push(el("table", el("thead", el("tr", block.columns.map((name) => el("th", prose(name))))), table.body));
    }
    table.body.append(block.node);
  }
  fill(byId("model"), el("div.path", el("code", model.path), legend()), nodes);
}

export const kindBadge = (passage) => badge(passage.unsure ? "unsure" : KINDS[passage.kind], toneOf(passage));

export const placeOf = (passage) => `${passage.headings.at(-1) ?? passage.path}, line ${passage.line}`;

/** A table's row keeps the names of its columns. */
export function quote(passage) {
  const own = blocks.filter((block) => block.passages[0] === passage.id);
  return el("blockquote", own.length === 1 && own[0].kind === "row" ? recordOf(own[0]) : prose(passage.text));
}

export const pointAt = (id) => highlight(blocks.filter((block) => block.passages.includes(id)));

export const pointAtLine = (line) => highlight(blocks.filter((block) => block.line <= line && line <= block.end_line));

function highlight(wanted) {
  const pane = byId("model");
  for (const node of pane.querySelectorAll(".current")) node.classList.remove("current");
  for (const block of wanted) block.node.classList.add("current");
  if (!wanted.length) return;
  const frame = pane.getBoundingClientRect();
  const [top, bottom] = [wanted[0].node.getBoundingClientRect().top, wanted.at(-1).node.getBoundingClientRect().bottom];
  const isInView = top > frame.top + frame.height / 8 && bottom < frame.bottom - frame.height / 8;
  if (!isInView) pane.scrollTop += top - frame.top - frame.height / 4;
}

const toneOf = (passage) => (passage.unsure ? "unsure" : passage.kind);

const legend = () => el("span", badge("promise", "property"), badge("exclusion", "closing"), badge("unsure", "unsure"));

function blockNode(block, onPick) {
  const node = bareNode(block);
  const passage = passages.get(block.passages[0]);
  if (passage) {
    node.classList.add("passage", toneOf(passage));
    node.title = `${KINDS[passage.kind]}, ${passage.certainty}`;
    node.onclick = () => getSelection().isCollapsed && onPick(passage);
  }
  return node;
}

function recordOf({ cells, columns }) {
  const pair = (cell, index) =>
    cell && el(cell.length > SHORT_CELL ? "div.long" : "div", el("dt", prose(columns[index] ?? "")), " ", el("dd", prose(cell)));
  return el("dl.record", cells.map(pair));
}

function bareNode(block) {
  if (block.kind === "heading") return el(`h${Math.min(Math.max(block.level, 1) + 1, 5)}`, prose(block.text));
  if (block.kind === "code") return el("pre", block.text);
  if (block.kind === "row") {
    if (block.cells.length <= WIDEST_TABLE) return el("tr", block.cells.map((cell) => el("td", prose(cell))));
    return recordOf(block);
  }
  const lead = block.text.startsWith(block.lead) ? block.lead : "";
  const marker = block.kind === "item" && el("span.marker", block.marker ? `${block.marker.replace(/[.)]$/, "")}.` : "•");
  return el(`p.depth-${Math.min(block.level, 3)}`, marker, lead && el("strong", prose(lead)), prose(block.text.slice(lead.length)));
}
