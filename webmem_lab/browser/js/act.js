// The part of each action that happens in the page. A refusal is thrown as an Error and becomes `.error`.

function refuse(why) {
  throw new Error(why);
}

function elementOf(ref) {
  const node = nodes.get(ref);
  if (!node?.isConnected) refuse("it is not on the page any more");
  return node.nodeType === 1 ? node : node.parentElement;
}

// Brings the element into view, and returns a point where a click reaches it.
function aim(ref) {
  const element = elementOf(ref);
  const surface = surfaceOf(element);
  if (disabled(element)) refuse("it is disabled");
  if (!visible(surface)) refuse("it is hidden");
  touched.set(surface.parentElement ?? surface, false); // a menu that opens by :hover makes no mutation
  const scrolled = [scrollX, scrollY];
  let cover;
  for (const block of [null, "center", "start", "end"]) {
    if (block || window !== top) surface.scrollIntoView({ block: block ?? "nearest", inline: "nearest", behavior: "instant" });
    const { x, y, width, height } = rectOf(surface === element ? nodes.get(ref) : surface);
    const points = [[0.5, 0.5], [0.1, 0.5], [0.9, 0.5], [0.5, 0.1], [0.5, 0.9]].map(([i, j]) => [x + i * width, y + j * height]);
    for (const point of nodes.get(ref) === element ? [middleOf(surface), ...points] : points) {
      const over = coverAt(surface, ...point);
      if (over === null) return point;
      cover ??= over;
    }
  }
  scrollTo(...scrolled);
  cover ??= document.querySelector(":modal");
  const text = cover && tidy(textIn(pinned(cover) ?? cover)).slice(0, 80);
  refuse(cover ? `it is covered by ${text ? JSON.stringify(text) : "an overlay"}` : "a pointer cannot reach it");
}

function announce(element) {
  for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}

// Selects what the field holds, so that typing replaces it. Returns false if the value was set with no typing.
function prepareFill(ref, value) {
  const element = elementOf(ref);
  if (element.localName === "select") refuse("it is a list: use select_option");
  const typed = element.matches("input,textarea") && !/^(button|checkbox|radio)$/.test(INPUT_ROLES[element.type]);
  if (!typed && !element.isContentEditable) refuse("it is not a text field");
  if (element.readOnly) refuse("it is read-only");
  element.focus();
  if (/^(date|time|datetime-local|month|week|color|range|number)$/.test(element.type)) {
    const trial = Object.assign(element.cloneNode(), { value: value.trim() });
    if (trial.value.toLowerCase() !== value.trim().toLowerCase()) refuse(`it takes a ${element.type}, in HTML's format`);
    if (element.type !== "number") {
      element.value = trial.value;
      announce(element);
      return false;
    }
  }
  typed ? element.select() : getSelection().selectAllChildren(element);
  return true;
}

function choose(ref, wanted) {
  const select = elementOf(ref);
  if (select.localName !== "select") refuse("it is not a native list: click it, then click an option");
  if (wanted.length > 1 && !select.multiple) refuse("it takes one option");
  const options = [...select.options].filter((option) => !disabled(option));
  const chosen = wanted.map((text) =>
    options.find((option) => tidy(option.label) === tidy(text)) ??
    options.find((option) => option.value === text) ??
    options.find((option) => tidy(option.label).toLowerCase() === tidy(text).toLowerCase()) ??
    refuse(`it has no option ${JSON.stringify(text)}`));
  for (const option of select.options) option.selected = chosen.includes(option);
  announce(select);
}

// Scrolls the page or, where that cannot move, the panel in the middle of it.
function scroll(left, top) {
  let panel = document.elementFromPoint(innerWidth / 2, innerHeight / 2);
  const moves = (element) => {
    const before = `${element.scrollLeft} ${element.scrollTop}`;
    element.scrollBy({ left, top, behavior: "instant" });
    return before !== `${element.scrollLeft} ${element.scrollTop}`;
  };
  if (!pinned(panel) && moves(document.scrollingElement)) return;
  while (panel && !moves(panel)) panel = parentOf(panel);
}

// Whether any of these reads differently than at the last read. Only they are looked at.
const changed = (watched) => watched.some((ref) => {
  const { node, role, name, value, run, control } = lastRead.get(ref) ?? {};
  if (run) return run.some((text) => !text.isConnected) || tidy(run.map((text) => text.data).join("")) !== name;
  return control && (nameOf(node, role).slice(0, LONGEST_NAME) !== name || valueOf(node, role) !== value);
});

const focus = (ref) => elementOf(ref).focus();
const typingPassword = () => Boolean(document.activeElement) && isPassword(document.activeElement);
const frameRef = (element) => refs.f.get(element);

// Where a frame's own coordinates start, and whether something lies over it.
function framePlace(ref) {
  const frame = elementOf(ref);
  const [{ x, y }, style] = [rectOf(frame), getComputedStyle(frame)];
  const inset = (side) => parseFloat(style[`padding${side}`]) + frame[`client${side}`];
  return [Math.round(x + inset("Left")), Math.round(y + inset("Top")), blockedTest()(frame)];
}

Object.defineProperty(window, "__webmem", {
  value: { read, signals, changed, begin, settle, aim, prepareFill, choose, scroll, focus, typingPassword, frameRef, framePlace },
});
