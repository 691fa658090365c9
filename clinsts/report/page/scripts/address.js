// The URL alone says what is shown, as in #patients?patient=7&note=n2&line=140.

const TABS = ["overview", "audit", ...(patients.length ? ["changes", "patients", "search"] : [])];
const FIELDS = ["patient", "note", "line", "only", "hide", "group", "lead", "q"];
const isChart = (tab) => tab === "changes" || tab === "patients";

function here() {
  const [, tab, query] = location.hash.match(/^#?([^?]*)\??(.*)/);
  const given = new URLSearchParams(query);
  const fields = Object.fromEntries(FIELDS.map((name) => [name, given.get(name) ?? undefined]));
  return { ...fields, tab: TABS.includes(tab) ? tab : settings.firstTab };
}

function hashOf(place) {
  const given = FIELDS.filter((name) => place[name]).map((name) => [name, place[name]]);
  return `#${place.tab}${given.length ? "?" : ""}${new URLSearchParams(given)}`;
}

// A place in the same view, under the same filters.
function nearby(fields) {
  const { tab, patient, only, hide } = here();
  return { tab, patient, only, hide, ...fields };
}

// A step within a view. Back skips these.
function amend(place, options) {
  history.replaceState(null, "", hashOf(place));
  show(options);
}

// A jump. Back returns from it, to the link that made it.
function jump(hash, options) {
  if (hash !== location.hash) {
    history.replaceState({ left: hash }, "");
    history.pushState(null, "", hash);
  }
  show(options);
}
