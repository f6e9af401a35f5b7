// A table that sorts by any column, and shows a page of rows at a time.

const PAGE_ROWS = 15;
const BLANKS = ["", "n/a"];

const numberIn = (text) => Number(text.replace(/[,%]/g, "").replace(/^inf$/, "Infinity"));

function sortedRows(rows, column, direction) {
  const blank = rows.filter((row) => BLANKS.includes(row[column]));
  const filled = rows.filter((row) => !BLANKS.includes(row[column]));
  const numeric = filled.every((row) => !Number.isNaN(numberIn(row[column])));
  const key = (row) => (numeric ? numberIn(row[column]) : row[column]);
  filled.sort((a, b) => direction * ((key(a) > key(b)) - (key(a) < key(b))));
  return [...filled, ...blank];
}

function setUpListing(listing) {
  const columns = ownData(listing);
  const [body, pager] = ["tbody", ".pager"].map((part) => listing.querySelector(part));
  const [previous, next] = pager.querySelectorAll("button");
  const headings = [...listing.querySelectorAll("th")];
  let rows = columns[0].map((_, at) => columns.map((column) => column[at]));
  let first = 0;

  function showFrom(row) {
    first = row;
    const stop = Math.min(first + PAGE_ROWS, rows.length);
    body.replaceChildren();
    for (const cells of rows.slice(first, stop)) {
      const line = body.insertRow();
      for (const text of cells) line.insertCell().textContent = text;
    }
    previous.disabled = first === 0;
    next.disabled = stop === rows.length;
    pager.hidden = rows.length <= PAGE_ROWS;
    pager.querySelector("output").value = `${first + 1} to ${stop} of ${rows.length}`;
  }

  headings.forEach((heading, column) => {
    heading.onclick = () => {
      const ascending = heading.getAttribute("aria-sort") !== "ascending";
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
      rows = sortedRows(rows, column, ascending ? 1 : -1);
      showFrom(0);
    };
  });
  previous.onclick = () => showFrom(first - PAGE_ROWS);
  next.onclick = () => showFrom(first + PAGE_ROWS);
  showFrom(0);
}
