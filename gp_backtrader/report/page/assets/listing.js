// A table that sorts by any column, and shows a page of rows at a time.

const PAGE_ROWS = 15;
const BLANKS = ["", "n/a"];

function numberIn(text) {
  if (text.startsWith("ruined")) return -Infinity; // Whatever it then made on paper.
  return Number(text.replace(/[,%]/g, "").replace(/inf$/, "Infinity"));
}

// The rows' places, in order. Blank ones come last.
function sortedRows(texts, direction) {
  const rows = [...texts.keys()];
  const blank = rows.filter((row) => BLANKS.includes(texts[row]));
  const filled = rows.filter((row) => !BLANKS.includes(texts[row]));
  const numbers = texts.map(numberIn);
  const keys = filled.some((row) => Number.isNaN(numbers[row])) ? texts : numbers;
  filled.sort((a, b) => direction * ((keys[a] > keys[b]) - (keys[a] < keys[b])));
  return [...filled, ...blank];
}

class Listing {
  // `pick`, if there is one, is called with the first place of the row that the reader chooses.
  constructor(element, pick) {
    this.element = element;
    this.pick = pick;
    this.columns = ownData(element).map(([texts, firstOrder]) => ({ texts, firstOrder }));
    this.rows = [...this.columns[0].texts.keys()];
    this.headings = [...element.querySelectorAll("th")];
    this.first = 0;
    this.picked = null;
  }

  start() {
    const [previous, next] = this.element.querySelectorAll(".pager button");
    this.headings.forEach((heading, column) => (heading.onclick = () => this.sortBy(column)));
    previous.onclick = () => this.showFrom(this.first - PAGE_ROWS);
    next.onclick = () => this.showFrom(this.first + PAGE_ROWS);
    this.showFrom(0);
  }

  sortBy(column) {
    const { texts, firstOrder } = this.columns[column];
    const now = { ascending: 1, descending: -1 }[this.headings[column].getAttribute("aria-sort")];
    const direction = now ? -now : firstOrder;
    for (const heading of this.headings) heading.removeAttribute("aria-sort");
    this.headings[column].setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    this.rows = sortedRows(texts, direction);
    this.showFrom(0);
  }

  showFrom(first) {
    const [count, pager] = [this.rows.length, this.element.querySelector(".pager")];
    const stop = Math.min(first + PAGE_ROWS, count);
    const [previous, next] = pager.querySelectorAll("button");
    this.first = first;
    this.element.querySelector("tbody").replaceChildren(...this.rows.slice(first, stop).map((row) => this.line(row)));
    previous.disabled = first === 0;
    next.disabled = stop === count;
    pager.hidden = count <= PAGE_ROWS;
    pager.querySelector("output").value = `${first + 1} to ${stop} of ${count}`;
  }

  line(row) {
    const line = document.createElement("tr");
    for (const { texts } of this.columns) line.insertCell().textContent = texts[row];
    if (row === this.picked) line.setAttribute("aria-current", "true");
    line.tabIndex = 0;
    line.onclick = () => this.choose(row, line);
    line.onkeydown = (event) => {
      const neighbour = { ArrowUp: line.previousSibling, ArrowDown: line.nextSibling }[event.key];
      if (neighbour) neighbour.focus();
      else if (this.pick && ["Enter", " "].includes(event.key)) line.click();
      else return;
      event.preventDefault();
    };
    return line;
  }

  choose(row, line) {
    if (!this.pick) return;
    this.pick(row);
    this.picked = row;
    line.setAttribute("aria-current", "true");
  }

  forget() {
    this.picked = null;
    this.element.querySelector("[aria-current]")?.removeAttribute("aria-current");
  }
}
