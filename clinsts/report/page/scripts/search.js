// One search over the patient ids, note headings and words of this file.

const MOST_HITS = 200;
const withLeadIn = ({ gap = "", text }) => (gap + text).trim();

// Without case or accents, and of the same length, so that a hit's place holds in the text as written.
function plain(text) {
  const bare = text.replace(
    /[^\0-\x7f]/g,
    (letter) => letter.normalize("NFD").match(/^(.)\p{M}+$/u)?.[1][0] ?? letter,
  );
  return bare.toLowerCase();
}

function highlighted(text, terms) {
  const pattern = terms.map((term) => term.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")).join("|");
  let end = 0;
  const pieces = plain(text).split(new RegExp(`(${pattern})`));
  return marked(
    pieces.map((piece) => text.slice(end, (end += piece.length))),
    "mark",
  );
}

// Each term must be in the thing itself or in the ids above it, and one at least in the thing itself.
function find(terms) {
  const matches = (own, above = "") =>
    terms.some((term) => own.includes(term)) &&
    terms.every((term) => own.includes(term) || above.includes(term));
  // "5 mg" must not find every line with "mg" of patient 1050: an id narrows a search only if whole.
  const ids = (...names) => names.map(plain).filter((name) => terms.includes(name));
  const notes = patients.flatMap((patient) => patient.notes);
  const inLines = (note) => {
    const above = ids(note.patient.id, note.id);
    return linesOf(note).filter((line) => matches((line.plain ??= plain(withLeadIn(line))), above));
  };
  const exactFirst = (things) => things.sort((a, b) => ids(b.id).length - ids(a.id).length);
  return {
    patients: exactFirst(patients.filter((patient) => matches(plain(patient.id)))),
    notes: exactFirst(
      notes.filter((note) => matches(plain(`${note.id} ${titleOf(note)}`), ids(note.patient.id))),
    ),
    lines: notes.flatMap(inLines),
    templates: all("#templates td:first-child")
      .map((cell) => cell.textContent)
      .filter((text) => matches(plain(text))),
  };
}

function drawSearch(query) {
  const terms = plain(query)
    .split(/\s+/)
    .filter(Boolean)
    .sort((a, b) => b.length - a.length);
  const found = find(terms);
  const lit = (text) => highlighted(text, terms);
  const hit = (place, where, what) =>
    link(
      { tab: "patients", ...place },
      "hit",
      element("span", "quiet", where),
      element("span", "", what),
    );
  const whose = (note) => [
    element("b", "", note.patient.id),
    ` · ${dotted(note.when, note.type) || note.id}`,
  ];
  const groups = [
    drawHits(found.patients, "patient", (patient) =>
      hit({ patient: patient.id }, sizeOf(patient), lit(patient.id)),
    ),
    drawHits(found.notes, "note", (note) =>
      hit(
        { patient: note.patient.id, note: note.id },
        element("b", "", note.patient.id),
        lit(dotted(note.id, note.when, note.type, note.author)),
      ),
    ),
    drawHits(found.lines, "line", (line) =>
      hit(
        placeOf(line),
        whose(line.note),
        element("span", `sample ${line.verdict}`, lit(withLeadIn(line))),
      ),
    ),
    drawHits(found.templates, "template", (text) =>
      hit({ tab: "overview" }, "Overview", lit(text)),
    ),
  ];
  const total = Object.values(found).flat().length;
  const notes = patients.reduce((sum, patient) => sum + patient.notes.length, 0);
  const outcome = total
    ? `${count(total, "result")}.`
    : terms.length
      ? `Nothing matches “${query.trim()}”.`
      : "Type an id, or some words.";
  const scope = `This file holds ${count(notes, "note")} of ${count(patients.length, "patient")}`;
  const others =
    everyone > patients.length
      ? `, out of ${everyone.toLocaleString("en")}. For another, write a report with --patient ID.`
      : ".";
  fill(byId("search-outcome"), element("b", "", outcome), ` ${scope}${others}`);
  fill(byId("hits"), groups);
}

function drawHits(things, noun, draw) {
  const more =
    things.length > MOST_HITS &&
    element(
      "p",
      "quiet",
      `These are the first ${MOST_HITS}. Add a word or a patient id to narrow the search.`,
    );
  const list = element("div", "choices", things.slice(0, MOST_HITS).map(draw));
  return (
    things.length &&
    element("div", "card", element("h2", "", count(things.length, noun)), more, list)
  );
}
