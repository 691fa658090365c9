// Show what the URL names. Every control changes the URL, and keeps no state of its own.

// `stay` leaves the scroll and the focus alone, and `keepFocus` only the focus.
function show({ stay = false, keepFocus = false } = {}) {
  const place = here();
  if (isChart(place.tab) && !place.patient) {
    place.patient = patients[0].id;
    history.replaceState(history.state, "", hashOf(place));
  }
  showTab(place);
  showLeads(place.group);
  const target = patients.length && showChart(place);
  if (place.tab === "search") drawSearch(place.q ?? "");
  if (stay) return;
  const leads = place.group
    ? byId("leads")
    : all("#leads > div").find((card) => card.id === place.lead);
  if (leads) leads.scrollIntoView();
  else if (!target) scrollTo(0, 0);
  else if (target.matches("h3")) bringNoteIntoView(target.closest("article"));
  else bringLineIntoView(target);
  if (!keepFocus)
    (leads || target || byId(isChart(place.tab) ? "views" : `tab-${place.tab}`)).focus({
      preventScroll: true,
    });
}

function showTab(place) {
  document.body.dataset.tab = place.tab;
  for (const tab of all("#tabs a")) {
    tab.href = hashOf({
      ...place,
      tab: tab.dataset.tab,
      group: undefined,
      lead: undefined,
      q: undefined,
    });
    tab.ariaCurrent = tab.dataset.tab === place.tab ? "page" : null;
  }
  const query = place.q ?? "";
  if (patients.length && byId("query").value !== query) byId("query").value = query;
}

function showLeads(group) {
  for (const row of all("#leads tbody tr"))
    row.hidden = Boolean(group) && row.dataset.group !== group;
  for (const kind of all("#leads > div"))
    kind.hidden = Boolean(group) && !kind.querySelector("tbody tr:not([hidden])");
  byId("one-group").hidden = !group;
  byId("group-name").textContent = group;
}

function onClick(event) {
  const { target } = event;
  if (!target.closest("#picker")) byId("picker")?.removeAttribute("open");
  // Dragging over text selects it, for copying.
  const dragged = event.detail && !getSelection().isCollapsed;
  const anchor =
    target.closest("a[href^='#']") ??
    (dragged ? null : target.closest("#leads tr")?.querySelector("a"));
  if (anchor && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    jump(anchor.hash, { keepFocus: anchor.matches("#tabs a") && !here().note });
  } else if (target.closest(".line") && !dragged) openLine(target.closest(".line"));
}

function onReturn() {
  const left = history.state?.left;
  const fromList = left && !(isChart(here().tab) && here().note);
  show({ stay: fromList });
  if (fromList)
    all("main a")
      .find((anchor) => anchor.hash === left && isShown(anchor))
      ?.focus({ preventScroll: true });
}

function onSearch() {
  const place = { ...here(), tab: "search", q: byId("query").value };
  if (here().tab === "search") amend(place, { keepFocus: true });
  else jump(hashOf(place), { keepFocus: true });
}

addEventListener("click", onClick);
addEventListener("popstate", onReturn);
if (patients.length) {
  addEventListener("keydown", onKey);
  byId("query").oninput = onSearch;
  byId("search").onsubmit = (event) => {
    event.preventDefault();
    onSearch();
    document.querySelector(".hit")?.focus();
  };
  byId("only-new").onclick = toggleOnlyNew;
  for (const button of all("[data-kind]")) button.onclick = toggleKind;
  byId("next").onclick = () => stepToChange(1, { keepFocus: true });
  byId("previous").onclick = () => stepToChange(-1, { keepFocus: true });
}
show({ stay: !here().note });
