// Build the page's elements. Strings become text nodes, so nothing in a note is read as HTML.

const byId = (id) => document.getElementById(id);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const isShown = (node) => node.getClientRects().length > 0;
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const dotted = (...parts) => parts.filter(Boolean).join(" · ");

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  return fill(node, ...children);
}

function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

function link(place, className, ...children) {
  return Object.assign(element("a", className, children), { href: hashOf(place) });
}

// `pieces` alternate: plain, marked, plain, and so on.
function marked(pieces, tag) {
  return pieces.map((text, place) => (place % 2 ? element(tag, "", text) : text));
}

// Lines that stay behind a button until it is pressed, or one of them is opened.
function fold(label, ...children) {
  const button = element("button", "unfold");
  const node = element("span", "fold", button, element("span", "folded", children));
  button.dataset.label = button.ariaLabel = label;
  button.onclick = () => {
    node.classList.add("open");
    node.querySelector(".line").focus({ preventScroll: true });
  };
  return node;
}
