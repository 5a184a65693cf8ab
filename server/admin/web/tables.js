// Tables that can be searched, and whose rows keep still while someone aims at them.

const MOST_ROWS = 200;
/** A finger does not hover, so the rows also stay for this long after a touch. */
const TOUCH_HOLD_MS = 1500;

function fillCell(cell, content) {
  if (!Array.isArray(content)) {
    if (cell.title !== String(content)) cell.textContent = cell.title = content;
    return;
  }
  cell.className = "actions";
  content.forEach(([label, action], index) => {
    const button = cell.children[index] || cell.appendChild(document.createElement("button"));
    if (button.textContent !== label) button.textContent = label;
    button.disabled = !action;
    button.onclick = action;
  });
}

/**
 * A row is { key, cells, dim, words }. A cell is text or a list of [label, action], where no action
 * disables the button. A search looks in the cells and in `words`.
 */
export class Table {
  /** With `search`, the server does the searching: it is called when the search text changes. */
  constructor(selector, search = null) {
    const table = document.querySelector(selector);
    const card = table.closest(".card, dialog");
    this.body = table.tBodies[0];
    this.area = table.parentElement;
    this.input = card.querySelector("[type=search]");
    this.caption = card.querySelector(".shown");
    this.emptyText = this.body.dataset.empty;
    this.searchesHere = !search;
    this.rows = [];
    this.note = "";
    this.elements = new Map();
    this.touched = -Infinity;
    this.searched = "";
    this.input.oninput = search || (() => this.draw());
    this.area.onpointerdown = () => { this.touched = performance.now(); };
    this.area.onpointerleave = () => this.draw();
  }

  get wanted() { return this.input.value.trim(); }

  /** `searched` is the text that the server searched for, if it did. */
  update(rows, { note = "", searched } = {}) {
    Object.assign(this, { rows, note });
    this.draw(searched);
  }

  clear() {
    this.input.value = "";
    this.elements.clear();
    this.body.replaceChildren();
  }

  isAimedAt() {
    return this.area.matches(":hover") || this.area.querySelector(":focus-visible") !== null ||
      performance.now() - this.touched < TOUCH_HOLD_MS;
  }

  /** A row whose first cell is the very text, as an id is, comes first. */
  matches() {
    const wanted = this.wanted.toLowerCase();
    if (!wanted || !this.searchesHere) return this.rows;
    const has = (text) => !Array.isArray(text) && String(text).toLowerCase().includes(wanted);
    const exact = ({ cells }) => String(cells[0]).toLowerCase() === wanted;
    return this.rows.filter(({ cells, words = [] }) => cells.some(has) || words.some(has))
      .sort((a, b) => exact(b) - exact(a));
  }

  draw(searched = this.searchesHere ? this.wanted : this.searched) {
    const held = searched === this.searched && this.isAimedAt();
    this.searched = searched;
    const matches = this.matches();
    const current = new Map(
      (held ? matches : matches.slice(0, MOST_ROWS)).map((row) => [row.key, row]));

    for (const [key, element] of this.elements) {
      if (current.has(key)) continue;
      if (held) {
        element.className = "gone";
        for (const button of element.querySelectorAll("button")) button.disabled = true;
      } else {
        element.remove();
        this.elements.delete(key);
      }
    }
    [...current.values()].forEach(({ key, cells, dim }, index) => {
      if (!this.elements.has(key)) {
        if (this.elements.size >= MOST_ROWS && held) return;
        this.elements.set(key, this.body.insertRow());
      }
      const element = this.elements.get(key);
      const inItsPlace = this.body.rows[index];
      if (!held && inItsPlace !== element) this.body.insertBefore(element, inItsPlace);
      element.className = dim ? "dim" : "";
      cells.forEach((cell, column) => fillCell(element.cells[column]
        || element.insertCell(), cell));
    });

    this.body.dataset.empty = searched ? "Nothing matches." : this.emptyText;
    this.caption.textContent = matches.length > MOST_ROWS
      ? `${MOST_ROWS} of ${matches.length} shown; search finds the rest.` : this.note;
  }
}
