// The panel that says why a line has its verdict, beside the text that it was compared with.

const VERDICTS = { ...KINDS, paraphrase: "Paraphrased", copied: "Copied", header: "Header" };
const REASONS = {
  header: "It names what stands after it.",
  exact: "The same words as the earlier line, which still stands.",
  normalized: "The same words as the earlier line, apart from spelling and layout.",
  paraphrase: "The earlier line states every fact of this one, in other words.",
  differs: "It is like the earlier line, but a fact differs.",
  outdated: "These words were written before, but a later line had outdated them.",
  occasion: "This was said before, but here it tells of a new day or event.",
  context: "These words were written before, but here they stand under another header.",
  fragment: "This was said before, but the rest of its sentence has changed.",
  doubted: "These words were written before, but a later line may have outdated them.",
  kept: "These words were written before. They were kept for their context or occasion.",
  adds: "The earlier line is like it, but was not found to say all of it.",
  dropped:
    "An earlier note listed this, and this note does not. It may have been stopped, or left out by mistake.",
  unseen:
    (settings.exactOnly
      ? "No earlier line has the same words"
      : "No earlier line was found to say this") +
    (settings.withinNote ? " in this note." : ".") +
    (settings.exactOnly ? " Rewordings were not looked for." : ""),
};
// What the judge's confidence is in, for each reason.
const CLAIMS = [
  [
    ["exact", "normalized", "paraphrase", "occasion", "fragment"],
    " that the earlier line says the same",
  ],
  [["differs", "outdated"], " that a fact differs"],
  [["unseen"], " that this is new"],
  [["doubted"], " that no other wording says the same"],
];
const SCORERS = new Map([
  ["lca", "how alike the drugs are in MeSH"],
  ["normalizer", "the same once shorthand is spelt out"],
]);
const MOST_VERSIONS = 8;

function drawDetail(line, tab) {
  const { source, twin, verdict } = line;
  const [earlier, later] = line.words ?? [[source?.text], [line.text]];
  const close = Object.assign(element("button", "close", "×"), {
    ariaLabel: "Close",
    onclick: closeDetail,
  });
  const title = element(
    "h2",
    "",
    element("span", `tally ${verdict}`, VERDICTS[verdict]),
    element("span", "quiet", fateOf(line)),
  );
  return [
    element("header", "", title, close),
    line.leads?.map((lead) => drawLead(lead, line.note.patient)),
    element("p", "reason", REASONS[line.why]),
    twin && quote("Written", twin, twin.text),
    source &&
      quote(
        verdict === "dropped" ? "Last listed" : twin ? "Outdated by" : "Earlier",
        source,
        marked(earlier, "del"),
      ),
    verdict !== "dropped" && quote("This note", line, marked(later, "ins")),
    line.changes && element("ul", "facts", line.changes.map(drawChange)),
    drawConfidence(line),
    drawVersions(line),
    element("p", "quiet", evidence(line)),
    element("p", "actions", actions(line, tab)),
  ];
}

function fateOf(line) {
  if (line.verdict === "dropped") return "";
  if (line.keptSection) return " · kept, as your site keeps this section";
  return isRedundant(line) ? " · can be hidden" : " · always kept";
}

function drawLead({ kind, reason, origin }, patient) {
  const place = nearby({ tab: "patients", note: origin });
  const opener = patient.notesById.get(origin)?.inFile && link(place, "", `Open note ${origin}`);
  return element("p", "lead", element("span", "badge", leadNames[kind]), ` ${reason}. `, opener);
}

function quote(caption, line, words) {
  const where = element("p", "quiet", element("b", "", caption), ` · ${titleOf(line.note)}`);
  return element(
    "div",
    "",
    where,
    element(
      "blockquote",
      "",
      line.section && element("p", "quiet", line.section),
      element("p", "words", words),
    ),
  );
}

function drawChange({ kind, before, after }) {
  const change =
    before && after ? `${before} → ${after}` : after ? `adds ${after}` : `drops ${before}`;
  return element("li", "", element("b", "", kind), (before || after) && `: ${change}`);
}

function drawConfidence({ confidence, why }) {
  if (confidence === undefined) return null;
  const percent = confidence > 0.99 ? "over 99" : Math.round(100 * confidence);
  const meter = Object.assign(element("meter"), { value: confidence, ariaHidden: "true" });
  const claim = CLAIMS.find(([reasons]) => reasons.includes(why))?.[1] ?? "";
  return element("p", "confidence", meter, `The judge was ${percent}% sure${claim}.`);
}

// The line's earlier values, each at the note that brought it in.
function drawVersions(line) {
  const versions = [];
  for (let at = line; at && versions.length < MOST_VERSIONS; at = at.source) {
    if (at.verdict !== "dropped" && !isRedundant(at)) versions.unshift(at);
  }
  if (versions.length < (line.twin ? 4 : 3)) return null;
  const items = versions.map((at) =>
    element("li", "", element("span", "quiet", at.note.when || at.note.id), " ", at.text),
  );
  return element(
    "div",
    "",
    element("p", "quiet", element("b", "", "How it changed")),
    element("ol", "versions", items),
  );
}

function evidence({ note, source, origin, twin, score, scorer }) {
  return [
    score !== undefined &&
      `Similarity ${score.toFixed(2)} of 5 (${SCORERS.get(scorer) ?? scorer}). `,
    origin &&
      origin !== source.note &&
      origin !== twin?.note &&
      `First written ${titleOf(origin)}. `,
    source && !source.note.inFile && "The earlier note is not in this file. ",
    `Patient ${note.patient.id}, note ${note.id}.`,
  ];
}

function actions(line, tab) {
  const inNotes = (target) => nearby({ ...placeOf(target), tab: "patients" });
  return [
    line.source?.note.inFile &&
      link(inNotes(line.source), "button to-source", "Go to the earlier line"),
    tab === "changes" &&
      link(
        inNotes(line),
        "button",
        line.verdict === "dropped" ? "Open the note" : "Read it in its note",
      ),
  ];
}

function closeDetail() {
  const opened = document.querySelector(".selected");
  amend({ ...here(), line: undefined }, { stay: true });
  opened?.focus({ preventScroll: true });
}
