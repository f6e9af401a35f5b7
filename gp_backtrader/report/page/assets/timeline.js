// The main chart. Only what is in view is handed to Plotly, so each panel rescales to fit it.

const PLOT_CONFIG = { displayModeBar: false, responsive: true, showTips: false };
const NUMBERS = ["x", "y", "open", "high", "low", "close"];
const FEWEST_JOINED = 60;
const X_AXES = { equity: "x", drawdown: "x", prices: "x2" }; // The other panels share a third.

const mapColumns = (trace, names, change) => ({
  ...trace,
  ...Object.fromEntries(names.filter((name) => name in trace).map((name) => [name, change(trace[name])])),
});

function clipped(trace, [from, to]) {
  const countBefore = (time) => trace.x.findLastIndex((each) => each < time) + 1;
  let [first, stop] = [countBefore(from), countBefore(to + 1)];
  // A line runs on to the edges of the view.
  if (trace.mode === "lines") [first, stop] = [Math.max(first - 1, 0), stop + 1];
  return mapColumns(trace, [...NUMBERS, "hovertext"], (column) => column.slice(first, stop));
}

// Seen closely, a line between the points that thinning kept would pass for the missing bars.
function inView(trace, view) {
  const part = clipped(trace, view);
  if (!trace.thinned || part.x.length > Math.min(FEWEST_JOINED, trace.x.length / 2)) return part;
  const dots = { mode: "markers", marker: { color: trace.line.color ?? colour("muted"), size: 4 } };
  return { ...clipped({ ...trace, ...dots }, view), fill: "none" };
}

// Plotly would label every digit of each decade, one on top of another.
function logScale(traces, floor) {
  const values = traces.filter(({ panel }) => panel === "equity").flatMap(({ y }) => [...y]);
  const positive = values.filter((value) => value > 0).map((value) => Math.max(value, floor));
  const [low, high] = [Math.min, Math.max].map((pick) => positive.reduce((a, b) => pick(a, b), positive[0] ?? 1));
  const decades = Math.log10(high / low);
  const ticks = decades < 0.7 ? { nticks: 5 } : { dtick: decades < 3 ? "D2" : Math.ceil(decades / 7) };
  return { type: "log", autorangeoptions: { clipmin: floor }, ...ticks };
}

class Timeline {
  constructor(section) {
    this.find = (selector) => section.querySelector(selector);
    this.plot = this.find("#timeline");
    this.given = ownData(this.plot);
    const arrays = this.given.arrays.map(unpacked);
    this.traces = this.given.data.map((trace) => mapColumns(trace, NUMBERS, (at) => arrays[at]));
    this.trades = this.given.trades.map(rowsOf);
    this.view = this.whole = this.given.layout.xaxis.range.map(timeOf);
    this.choice = null; // A chosen trade or fold: its span, its words, and the trade if it is one.
  }

  get symbol() {
    return this.given.symbols[chosen("symbol")];
  }

  start() {
    // A finger must still be able to scroll the page; the buttons do the zooming.
    if (matchMedia("(pointer: coarse)").matches) this.given.layout.dragmode = false;
    this.draw();
    this.plot.on("plotly_relayout", (change) => {
      if (Object.keys(change).some((key) => /^xaxis\d?\.range/.test(key))) {
        this.show(this.plot.layout.xaxis.range.map(timeOf));
      }
    });
    // A tap is followed by a made-up click, and Plotly takes the two for a double click.
    let pointer;
    this.plot.addEventListener("pointerdown", (event) => (pointer = event.pointerType), true);
    this.plot.on("plotly_doubleclick", () => pointer === "mouse" && this.show(this.whole));
    for (const button of this.find(".controls").querySelectorAll("button")) {
      const { zoom = 1, pan = 0 } = button.dataset;
      button.onclick = () => this.move(Number(zoom), Number(pan));
    }
  }

  move(zoom, pan) {
    const [[from, to], [start, end]] = [this.view, this.whole];
    const width = Math.min(Math.max((to - from) * zoom, 4 * this.symbol.bar_length), end - start);
    const wanted = (from + to - width) / 2 + pan * width;
    const left = Math.min(Math.max(wanted, start), end - width);
    this.show([left, left + width]);
  }

  show(view) {
    this.view = view;
    this.draw();
  }

  showTrade(trade) {
    const words = [trade.opened, trade.sized, trade.closed].filter(Boolean).join("\n");
    this.choose({ span: [trade.entry_time, trade.exit_time], words, trade }, "prices");
  }

  showFold(place) {
    const { start, end } = rowsOf(this.given.folds)[place];
    const dates = [start, end].map((time) => timeText(time).replace(/T00:00:00.000|\.000/, "").replace("T", " "));
    this.choose({ span: [start, end], words: `Fold ${place + 1}: ${dates.join(" to ")}` }, "equity");
  }

  choose(choice, panel) {
    const [from, to] = choice.span;
    const margin = Math.max((to - from) / 2, 12 * this.symbol.bar_length);
    this.choice = choice;
    this.show([Math.max(from - margin, this.whole[0]), Math.min(to + margin, this.whole[1])]);
    this.scrollTo(panel);
  }

  scrollTo(panel) {
    const { height, annotations } = this.given.layout;
    const depth = (1 - annotations[this.given.panels.indexOf(panel)].y) * (height - 70);
    const toolbar = this.find(".toolbar");
    const covered = toolbar.offsetHeight + parseFloat(getComputedStyle(toolbar).top);
    scrollBy(0, this.plot.getBoundingClientRect().top + depth - covered);
  }

  draw() {
    const traces = [...this.lines(), ...this.marks()];
    const data = traces.map((trace) => ({
      ...trace,
      x: Array.from(trace.x, timeText),
      xaxis: X_AXES[trace.panel] ?? "x3",
      yaxis: `y${this.given.panels.indexOf(trace.panel) + 1}`.replace("y1", "y"),
    }));
    this.find("#chosen p").textContent = this.choice?.words ?? "";
    this.find("#chosen").hidden = !this.choice;
    Plotly.react(this.plot, data, this.layout(traces), { ...PLOT_CONFIG, doubleClick: false });
  }

  // How many candles or marks the width can tell apart.
  get room() {
    return Math.max(300, this.plot.clientWidth / 2);
  }

  lines() {
    const parts = this.traces
      .filter((trace) => ["run", "symbol"].every((key) => [undefined, chosen(key)].includes(trace[key])))
      .filter(({ curve }) => curve === undefined || this.find(`[data-curve="${curve}"]`).checked)
      .map((trace) => inView(trace, this.view));
    const fits = (name) => parts.some(({ detail, x }) => detail === name && x.length <= this.room);
    this.find("#dotted").hidden = !parts.some(({ thinned, mode }) => thinned && mode === "markers");
    return parts.filter(({ detail, instead_of }) => (detail ? fits(detail) : !(instead_of && fits(instead_of))));
  }

  marks() {
    const [[from, to], symbol, trade] = [this.view, chosen("symbol"), this.choice?.trade];
    const trades = this.trades[chosen("run")].filter(
      (each) => each.symbol === symbol && each.exit_time >= from && each.entry_time <= to,
    );
    const fits = trades.length <= this.room;
    this.find("#crowded").hidden = fits;
    return [...(trades.includes(trade) ? chosenTrade(trade, this.symbol) : []), ...tradeMarks(fits ? trades : [])];
  }

  layout(traces) {
    const layout = structuredClone(this.given.layout);
    layout.xaxis.range = layout.xaxis2.range = layout.xaxis3.range = this.view.map(timeText);
    layout.yaxis3.hoverformat = `.${this.symbol.decimals}f`;
    const isLog = this.find("#log-scale").checked;
    Object.assign(layout.yaxis, isLog ? logScale(traces, this.given.log_floor) : { type: "linear" });
    const names = { run: this.given.runs[chosen("run")], symbol: this.symbol.name };
    for (const title of layout.annotations) {
      title.text = title.text.replace(/\{(run|symbol)\}/g, (_, key) => inert(names[key]));
    }
    layout.shapes = this.choice ? [this.band(this.choice.span)] : [];
    return layout;
  }

  // A shade behind every panel, over the bars of a span.
  band([from, to]) {
    const half = this.symbol.bar_length / 2;
    const [x0, x1] = [from - half, to + half].map(timeText);
    const look = { type: "rect", fillcolor: colour("chosen"), line: { width: 0 }, layer: "below" };
    return { x0, x1, y0: 0, y1: 1, yref: "paper", ...look };
  }
}
