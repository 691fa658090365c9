// One patient's two views, and the controls above them.

let drawnPatient = null;

// Returns the element that the URL points at, if it points at one.
function showChart(place) {
  const id = place.patient ?? patients[0].id;
  const patient = patientsById.get(id);
  if (id !== drawnPatient) drawChart(id, patient);
  showControls(patient, place);
  const note = patient?.notesById.get(place.note);
  const line = findLine(note, place.line);
  const nodeOf = (wanted) =>
    wanted && all(".line, .heading", currentView()).find((node) => lineOfNode.get(node) === wanted);
  for (const node of all(".selected, .source")) node.classList.remove("selected", "source");
  const node = isChart(place.tab) && nodeOf(line);
  if (node) node.closest(".fold")?.classList.add("open");
  const selected = node && isShown(node) && node.matches(".line") ? node : null;
  selected?.classList.add("selected");
  nodeOf(selected && line.source)?.classList.add("source");
  fill(byId("detail"), selected && drawDetail(line, place.tab)).scrollTop = 0;
  document.body.classList.toggle("opened", Boolean(selected));
  showPosition(selected);
  // A view is one stop for Tab. The arrow keys move within it.
  for (const stop of all(".line[tabindex='0']")) stop.tabIndex = -1;
  (selected ?? all(".line", currentView()).find(isShown))?.setAttribute("tabindex", 0);
  if (node && isShown(node)) return node;
  return (
    note &&
    shownInView("article")
      .find((card) => noteOfNode.get(card) === note)
      ?.querySelector("h3")
  );
}

function drawChart(id, patient) {
  drawnPatient = id;
  for (const name of all(".patient-name")) name.textContent = id;
  byId("patient-size").textContent = patient ? sizeOf(patient) : "not in this file";
  const lack = !patient
    ? "This file holds none of this patient's notes."
    : patient.excerpt && "This file holds only the notes that the audit cites.";
  const notice = () =>
    lack &&
    element(
      "p",
      "card notice",
      `${lack} For the whole chart, write a report with `,
      element("code", "", `--patient ${id}`),
      ".",
    );
  fill(byId("timeline-body"), notice(), patient && drawTimeline(patient));
  fill(byId("notes-body"), notice(), patient && drawNotes(patient));
}

function showControls(patient, place) {
  const hidden = place.hide?.split(",") ?? [];
  byId("picker").open = false;
  fill(
    byId("patient-list"),
    patients.map((one) => drawChoice(one, one === patient)),
  );
  fill(byId("rail"), patient && drawRail(patient, place));
  byId("only-new").ariaPressed = byId("notes").classList.toggle("only-new", place.only === "new");
  for (const button of all("[data-kind]")) {
    const { kind } = button.dataset;
    button.ariaPressed = !byId("timeline").classList.toggle(`hide-${kind}`, hidden.includes(kind));
  }
  byId("left-out").textContent = hidden.length ? `, without the ${hidden.join(" or ")} lines` : "";
}

function drawChoice(patient, isCurrent) {
  const counts = tallies(patient.notes.flatMap(linesOf), ["changed", "dropped"]);
  const choice = link(
    nearby({ patient: patient.id }),
    "",
    element("b", "", patient.id),
    element("span", "quiet", sizeOf(patient), counts),
  );
  return Object.assign(choice, { ariaCurrent: isCurrent ? "true" : null });
}

function toggleOnlyNew() {
  const { line, ...place } = here();
  const selected = document.querySelector(".selected");
  for (const open of all("#notes .open")) open.classList.remove("open");
  const kept = { ...place, only: place.only ? undefined : "new" };
  amend(kept.only && selected?.closest(".fold") ? kept : { ...kept, line }, {
    stay: !place.note,
    keepFocus: document.activeElement === byId("only-new"),
  });
}

function toggleKind({ currentTarget: { dataset } }) {
  const hidden = new Set(here().hide?.split(","));
  if (!hidden.delete(dataset.kind)) hidden.add(dataset.kind);
  amend({ ...here(), hide: [...hidden].join(",") }, { stay: true });
}
