// Move through a chart by key or button. Focus and the URL follow each move.

const currentView = () => byId(here().tab === "changes" ? "timeline" : "notes");
const shownInView = (selector) => all(selector, currentView()).filter(isShown);
const follows = (node, other) =>
  other.compareDocumentPosition(node) & Node.DOCUMENT_POSITION_FOLLOWING;

// The part of the window that neither the bars above nor a phone's panel below covers.
function clearArea() {
  const bar = byId("bar");
  const top = parseFloat(getComputedStyle(bar).top) + bar.offsetHeight;
  const isSheet = getComputedStyle(byId("side")).position === "fixed";
  return { top, bottom: isSheet ? byId("side").getBoundingClientRect().top : innerHeight };
}

function bringLineIntoView(node) {
  const area = clearArea();
  const header = node.closest("article").firstChild;
  const top = area.top + (getComputedStyle(header).position === "sticky" ? header.offsetHeight : 0);
  const box = node.getBoundingClientRect();
  if (box.top >= top + 8 && box.bottom <= area.bottom - 24) return;
  scrollBy(0, box.top - top - Math.max(8, (area.bottom - top - box.height) / 3));
}

function bringNoteIntoView(card) {
  scrollBy(0, card.getBoundingClientRect().top - clearArea().top - 12);
}

// From whatever has the focus, else the open line, else the top of the window.
function neighbour(selector, direction) {
  const view = currentView();
  const from = view.contains(document.activeElement)
    ? document.activeElement
    : view.querySelector(".selected");
  const top = clearArea().top;
  const isAhead = (node) => (from ? follows(node, from) : node.getBoundingClientRect().top >= top);
  const fits = (node) =>
    node !== from && (direction > 0 ? isAhead(node) : !isAhead(node)) && isShown(node);
  return direction > 0 ? all(selector, view).find(fits) : all(selector, view).findLast(fits);
}

function openLine(node, options) {
  if (node) amend(nearby(placeOf(lineOfNode.get(node))), options);
}

function stepToChange(direction, options) {
  const node = neighbour(".stop", direction);
  if (node) openLine(node, options);
  else byId("position").value = `No change ${direction > 0 ? "below" : "above"}`;
}

function stepToNote(direction) {
  const title = neighbour("h3", direction);
  if (title) amend(nearby({ note: noteOfNode.get(title.closest("article")).id }));
}

function showPosition(selected) {
  const stops = shownInView(".stop");
  const place = stops.indexOf(selected) + 1;
  byId("position").value = place
    ? `Change ${place} of ${stops.length}`
    : count(stops.length, "change");
}

const CHART_KEYS = new Map([
  ["j", () => stepToChange(1)],
  ["k", () => stepToChange(-1)],
  ["n", () => stepToNote(1)],
  ["p", () => stepToNote(-1)],
  ["s", () => document.querySelector(".to-source")?.click()],
  ["o", () => isShown(byId("only-new")) && byId("only-new").click()],
  ["t", () => jump(hashOf({ ...here(), tab: here().tab === "changes" ? "patients" : "changes" }))],
]);

function actionOf({ key, target }) {
  const direction = { ArrowDown: 1, ArrowUp: -1 }[key];
  if (target === byId("query"))
    return key === "ArrowDown" && (() => document.querySelector(".hit")?.focus());
  if (key === "Escape")
    return byId("picker").open ? closePicker : isChart(here().tab) && closeDetail;
  if (target.matches(".line") && (key === "Enter" || key === " ")) return () => openLine(target);
  if (direction && target.matches(".line, .heading, h3"))
    return () => openLine(neighbour(".line", direction));
  if (direction && target.matches(".choices a, #picker[open] summary"))
    return () => stepToChoice(target, direction);
  if (!byId("letter-keys").checked) return null;
  if (key === "/") return () => (byId("query").focus(), byId("query").select());
  return isChart(here().tab) && CHART_KEYS.get(key.toLowerCase());
}

function stepToChoice(from, direction) {
  const choices = all("summary, .choices a", from.closest("#picker, #hits, #rail"));
  choices[choices.indexOf(from) + direction]?.focus();
}

function closePicker() {
  byId("picker").open = false;
  byId("picker").querySelector("summary").focus();
}

function onKey(event) {
  const action = !(event.ctrlKey || event.metaKey || event.altKey) && actionOf(event);
  if (!action) return;
  event.preventDefault();
  action();
}
