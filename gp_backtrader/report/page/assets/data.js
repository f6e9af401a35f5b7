// Reading what Python wrote into the page.

const ownData = (element) => JSON.parse(element.querySelector("script").textContent);

const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();

// A user's text, in which Plotly will find no tag, link or placeholder.
const inert = (text) => text.replace(/[&<>%]/g, (mark) => `&#${mark.charCodeAt(0)};`);

// Plotly would shift a number into the reader's time zone, so it is given times as text.
const timeText = (time) => new Date(time).toISOString().slice(0, -1);

function timeOf(text) {
  const [date, clock = "00:00"] = text.split(/[ T]/);
  return Date.parse(`${date}T${clock}Z`);
}

function unpacked(column) {
  if (Array.isArray(column)) return column;
  const letters = atob(column.bdata);
  const bytes = new Uint8Array(letters.length).map((_, at) => letters.charCodeAt(at));
  return column.dtype === "f4" ? new Float32Array(bytes.buffer) : new Float64Array(bytes.buffer);
}

// From an object of columns to an object a row.
function rowsOf(table) {
  const columns = Object.entries(table).map(([name, column]) => [name, unpacked(column)]);
  const row = (_, at) => Object.fromEntries(columns.map(([name, values]) => [name, values[at]]));
  return Array.from(columns[0][1], row);
}

// The place of the option that a chooser shows.
const chosen = (name) => Number(document.querySelector(`[data-chooses="${name}"]`).value);
