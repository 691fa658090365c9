// What each note changed, dropped and added, with the latest note first.

const KINDS = { changed: "Changed", dropped: "Dropped", new: "New" };

function drawTimeline(patient) {
  return withGaps(patient, (note) => {
    const news = linesOf(note).filter((line) => line.news);
    const groups = Object.keys(KINDS).map((kind) =>
      drawKind(
        note,
        kind,
        news.filter((line) => line.verdict === kind),
      ),
    );
    const nothing = !news.length && element("p", "quiet", "Nothing is new, changed or dropped.");
    return noteCard(note, tallies(news, Object.keys(KINDS)), groups, nothing);
  }).reverse();
}

function drawKind(note, kind, lines) {
  if (!lines.length) return null;
  const rows = lines.map((line, place) => {
    const section = (!place || contextOf(line) !== contextOf(lines[place - 1])) && contextOf(line);
    return element(
      "div",
      "row",
      element("span", "quiet section", section),
      element("div", "", drawNews(line)),
    );
  });
  const isFirst = kind === "new" && note.number === 1 && note.patient.total > 1;
  const body = isFirst ? fold(`First note: show its ${count(lines.length, "line")}`, rows) : rows;
  return element("section", `kind kind-${kind}`, element("h4", `tally ${kind}`, KINDS[kind]), body);
}

// Out of its note, a line needs its headers and the problem that it hangs from.
function contextOf({ section = "", parent }) {
  const problem = parent && parent.verdict !== "header" && parent.text;
  return [section, problem].filter(Boolean).join(" › ");
}

function drawNews(line) {
  const { source, verdict } = line;
  const date =
    source &&
    (source.note === line.note ? "above in this note" : source.note.when || source.note.id);
  if (verdict === "dropped")
    return [drawLine(line, line.text), element("p", "was quiet", `last listed: ${date}`)];
  if (verdict === "new" || !source) return drawLine(line, line.text);
  const earlier = line.words ? marked(line.words[0], "del") : source.text;
  return [
    drawLine(line, stressed(line)),
    element("p", "was", "was: ", earlier, " ", element("span", "quiet date", `(${date})`)),
  ];
}
