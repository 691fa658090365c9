// The patients in this file, with each line linked to its note and its source.

const { patients, everyone, settings, leadNames } = JSON.parse(byId("data").textContent);
const patientsById = new Map(patients.map((patient) => [patient.id, connect(patient)]));

const isRedundant = (line) => line.verdict === "copied" || line.verdict === "paraphrase";
const isChange = (line) => line.verdict === "changed" || line.verdict === "dropped";
const linesOf = (note) => [...note.lines, ...note.dropped];
const titleOf = (note) => dotted(note.when, note.type, note.author) || note.id;
const placeOf = (line) => ({ patient: line.note.patient.id, note: line.note.id, line: line.key });
const findLine = (note, key) => note && linesOf(note).find((line) => line.key === key);

function connect(patient) {
  const notes = [...patient.notes, ...patient.quoted];
  const lines = new Map();
  const at = (note, start) => lines.get(`${start} ${note}`);
  patient.notesById = new Map(notes.map((note) => [note.id, note]));
  for (const note of patient.notes) note.inFile = true;
  for (const note of notes) {
    note.patient = patient;
    note.dropped ??= [];
    for (const line of note.lines) {
      Object.assign(line, { note, key: String(line.start) });
      lines.set(`${line.start} ${note.id}`, line);
    }
    note.dropped.forEach((line, place) =>
      Object.assign(line, { note, key: `dropped-${place + 1}` }),
    );
  }
  for (const line of patient.notes.flatMap((note) => [...note.lines, ...note.dropped])) {
    line.source &&= at(...line.source);
    line.twin &&= at(...line.twin);
    line.parent = at(line.note.id, line.parent);
    line.origin = patient.notesById.get(line.origin);
  }
  return patient;
}

function sizeOf({ notes, total }) {
  return notes.length < total ? `${notes.length} of ${count(total, "note")}` : count(total, "note");
}

// Such as "2 changed" and "1 dropped", each in its own colour.
function tallies(lines, verdicts) {
  return verdicts.map((verdict) => {
    const number = lines.filter((line) => line.verdict === verdict).length;
    return number && element("span", `tally ${verdict}`, `${number} ${verdict}`);
  });
}
