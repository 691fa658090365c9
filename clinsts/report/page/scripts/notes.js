// A patient's notes as they were written, with the verdict on each line.

const lineOfNode = new WeakMap();
const noteOfNode = new WeakMap();

function drawNotes(patient) {
  return withGaps(patient, (note) => {
    const length = (lines) => lines.reduce((sum, line) => sum + line.text.length, 0);
    const share = length(note.lines.filter(isRedundant)) / (length(note.lines) || 1);
    const dropped = note.dropped.map((line) => element("li", "", drawLine(line, line.text)));
    return noteCard(
      note,
      `${Math.round(100 * share)}% redundant`,
      drawText(note),
      dropped.length &&
        element(
          "footer",
          "",
          element("h4", "quiet", "Listed before, and not in this note"),
          element("ul", "", dropped),
        ),
    );
  });
}

// Oldest first, with a notice wherever notes were left out of the file.
function withGaps(patient, draw) {
  const gap = (after, before) =>
    before - after > 1 &&
    element("p", "gap quiet", `${count(before - after - 1, "note")} not in this file`);
  const numbers = [0, ...patient.notes.map((note) => note.number)];
  const cards = patient.notes.flatMap((note, place) => [
    gap(numbers[place], note.number),
    draw(note),
  ]);
  return [...cards, gap(numbers.at(-1), patient.total + 1)];
}

function noteCard(note, summary, ...body) {
  const title = Object.assign(element("h3", "", titleOf(note)), { tabIndex: -1 });
  const names = element(
    "p",
    "quiet",
    "Patient ",
    element("b", "whose", note.patient.id),
    ` · Note ${note.id}`,
  );
  const header = element(
    "header",
    "",
    element("div", "", title, names),
    element("p", "quiet summary", summary),
  );
  const card = element("article", "card", header, body);
  noteOfNode.set(card, note);
  return card;
}

function drawText(note) {
  // A header or lead-in stays whenever anything under it does.
  const staying = new Set();
  for (const line of [...note.lines].reverse()) {
    if (!isRedundant(line) || line.leads || staying.has(line)) staying.add(line).add(line.parent);
  }
  const runs = [];
  for (const line of note.lines) {
    const folds = !staying.has(line);
    if (folds && runs.at(-1)?.folds && !/[\p{L}\p{N}]/u.test(line.gap))
      runs.at(-1).lines.push(line);
    else runs.push({ folds, lines: [line] });
  }
  const drawn = runs.map(({ folds, lines }, place) => {
    const [gap, ...rest] = lines.flatMap((line) => [line.gap, drawLine(line, stressed(line))]);
    return [place ? gap : gap.trimStart(), folds ? fold(`${lines.length} repeated`, rest) : rest];
  });
  return element("div", "text", drawn, note.tail);
}

// Where a changed line is mostly other words, to stress them all would tell nothing.
function stressed(line) {
  const pieces = line.verdict === "changed" && line.words?.[1];
  const differing = pieces && pieces.filter((_, place) => place % 2).join("");
  return pieces && differing.length < line.text.length / 2 ? marked(pieces, "b") : line.text;
}

function drawLine(line, ...content) {
  if (line.verdict === "header" && !line.leads) {
    const header = Object.assign(element("span", "heading", content), { tabIndex: -1 });
    lineOfNode.set(header, line);
    return header;
  }
  const node = element("span", `line ${line.verdict}`, content);
  node.classList.toggle("stop", isChange(line) || "leads" in line);
  if (line.leads) node.dataset.lead = dotted(...line.leads.map(({ kind }) => leadNames[kind]));
  lineOfNode.set(node, line);
  return Object.assign(node, { role: "button", tabIndex: -1 });
}

function drawRail(patient, place) {
  const notes = place.tab === "changes" ? [...patient.notes].reverse() : patient.notes;
  return notes.map((note) => {
    const label = [element("b", "", note.when || note.id), element("span", "quiet", note.type)];
    const entry = link(
      nearby({ note: note.id }),
      "",
      label,
      element("span", "", tallies(linesOf(note), ["changed", "dropped"])),
    );
    return Object.assign(entry, { ariaCurrent: note.id === place.note ? "true" : null });
  });
}
