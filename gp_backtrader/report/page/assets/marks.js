// Traces for trades: their entries, exits and cuts, and the one that the reader has chosen.

// Short enough lines for a tooltip to fit a phone.
const wrapped = (text) => text.match(/\S.{0,35}(?=\s|$)|\S+/g).map(inert).join("<br>");

function links(trades, line) {
  return {
    panel: "prices",
    x: trades.flatMap((trade) => [trade.entry_time, trade.exit_time, trade.exit_time]),
    y: trades.flatMap((trade) => [trade.entry_price, trade.exit_price, NaN]),
    mode: "lines",
    line,
    hoverinfo: "skip",
  };
}

// A tooltip takes one mark from each trace, so a mark tells of all the trades at its time.
function marks(trades, panel, [time, level, reason], marker) {
  const reasons = new Map();
  for (const trade of trades) {
    reasons.set(trade[time], [...(reasons.get(trade[time]) ?? []), wrapped(trade[reason])]);
  }
  return {
    panel,
    x: trades.map((trade) => trade[time]),
    y: trades.map((trade) => trade[level]),
    text: trades.map((trade) => reasons.get(trade[time]).join("<br>")),
    mode: "markers",
    marker,
    // It gathers the marks of nearby bars too, so each gives its own time.
    hovertemplate: "%{x}<br>%{text}<extra></extra>",
  };
}

function tradeMarks(trades) {
  const [gain, loss, ink] = ["gain", "loss", "ink"].map(colour);
  const those = (test) => trades.filter(test);
  const solid = (symbol, color) => ({ symbol, color, size: 11, line: { color: "white", width: 1 } });
  const thin = (symbol, size) => ({ symbol, color: ink, size, line: { color: ink, width: 1 } });
  const entry = ["entry_time", "entry_price", "opened"];
  const size = ["entry_time", "lots", "sized"];
  return [
    links(those(({ won }) => won), { color: gain, width: 1.6 }),
    links(those(({ won }) => !won), { color: loss, width: 1.6, dash: "dot" }),
    marks(trades, "prices", ["exit_time", "exit_price", "closed"], thin("x-thin", 6)),
    marks(those(({ long }) => long), "prices", entry, solid("triangle-up", gain)),
    marks(those(({ long }) => !long), "prices", entry, solid("triangle-down", loss)),
    marks(those(({ cut }) => cut), "lots", size, solid("diamond", loss)),
    marks(those(({ cut, sized }) => sized && !cut), "lots", size, thin("diamond-open", 7)),
  ];
}

// A heavy line, and the stop and target that it began with.
function chosenTrade(trade, { decimals, bar_length }) {
  const heavy = links([trade], { color: colour("ink"), width: 3.5 });
  const [from, to] = [trade.entry_time - bar_length / 2, trade.exit_time + bar_length / 2];
  const levels = [["stop", "loss"], ["target", "gain"]].filter(([name]) => trade[name] > 0);
  const rules = levels.map(([name, ink]) => ({
    panel: "prices",
    name,
    x: [from, (from + to) / 2, to],
    y: Array(3).fill(trade[name]),
    text: ["", `${name} at entry ${trade[name].toFixed(decimals)}`, ""],
    textposition: "top center",
    cliponaxis: false,
    textfont: { color: colour(ink) },
    mode: "lines+text",
    line: { color: colour(ink), width: 2, dash: "dash" },
    hoverinfo: "skip",
  }));
  return [{ ...heavy, name: "chosen" }, ...rules];
}
