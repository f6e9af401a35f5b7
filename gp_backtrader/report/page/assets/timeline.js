// The main chart. Only what is in view is handed to Plotly, so each panel rescales to fit it.

const PLOT_CONFIG = { displayModeBar: false, responsive: true, showTips: false };
const COLUMNS = ["x", "y", "text", "open", "high", "low", "close"];

const ownData = (element) => JSON.parse(element.querySelector("script").textContent);

// Plotly would shift a number into the reader's time zone, so it is given times as text.
const timeText = (time) => new Date(time).toISOString().slice(0, -1);

function timeOf(text) {
  const [date, clock = "00:00"] = text.split(/[ T]/);
  return Date.parse(`${date}T${clock}Z`);
}

function unpacked(trace) {
  for (const name of COLUMNS.filter((name) => trace[name]?.bdata !== undefined)) {
    const bytes = Uint8Array.from(atob(trace[name].bdata), (letter) => letter.charCodeAt(0));
    trace[name] = new Float64Array(bytes.buffer);
  }
  return trace;
}

function clipped(trace, [from, to]) {
  const countBefore = (time) => trace.x.findLastIndex((each) => each < time) + 1;
  let [first, stop] = [countBefore(from), countBefore(to + 1)];
  if (trace.mode === "lines") {
    // A line runs on to the edges of the view, unless it has a gap there.
    first = Math.max(first - 1, 0);
    if (Number.isFinite(trace.y[stop - 1])) stop += 1;
  }
  const columns = COLUMNS.filter((name) => trace[name]);
  const parts = columns.map((name) => [name, trace[name].slice(first, stop)]);
  return { ...trace, ...Object.fromEntries(parts) };
}

class Timeline {
  constructor(section) {
    this.section = section;
    this.plot = section.querySelector("#timeline");
    const { data, layout, log_floor, bar_length } = ownData(this.plot);
    this.traces = data.map(unpacked);
    this.layout = layout;
    this.logScale = { type: "log", autorangeoptions: { clipmin: log_floor } };
    this.barLength = bar_length;
    this.view = this.whole = layout.xaxis.range.map(timeOf);
    this.run = 0;
    // A finger must still be able to scroll the page; the buttons do the zooming.
    if (matchMedia("(pointer: coarse)").matches) layout.dragmode = false;

    this.draw();
    this.plot.on("plotly_relayout", (change) => {
      if (Object.keys(change).some((key) => /^xaxis2?\.range/.test(key))) {
        this.show(this.plot.layout.xaxis.range.map(timeOf));
      }
    });
    this.plot.on("plotly_doubleclick", () => this.show(this.whole));
    section.addEventListener("change", () => this.draw());
    for (const button of section.querySelectorAll("button")) {
      const { zoom = 1, pan = 0 } = button.dataset;
      button.onclick = () => this.move(Number(zoom), Number(pan));
    }
  }

  move(zoom, pan) {
    const [[from, to], [start, end]] = [this.view, this.whole];
    const width = Math.min(Math.max((to - from) * zoom, 4 * this.barLength), end - start);
    const wanted = (from + to - width) / 2 + pan * width;
    const left = Math.min(Math.max(wanted, start), end - width);
    this.show([left, left + width]);
  }

  showTrade(entry, exit) {
    const [from, to] = [timeOf(entry), timeOf(exit)];
    const margin = Math.max(to - from, 12 * this.barLength);
    this.show([Math.max(from - margin, this.whole[0]), Math.min(to + margin, this.whole[1])]);
    this.plot.scrollIntoView({ behavior: "smooth", block: "center" });
  }

  show(view) {
    this.view = view;
    this.draw();
  }

  draw() {
    const find = (selector) => this.section.querySelector(selector);
    const inView = this.traces
      .filter(({ run = this.run }) => run === this.run)
      .filter(({ curve }) => curve === undefined || find(`[data-curve="${curve}"]`).checked)
      .map((trace) => clipped(trace, this.view));
    const room = Math.max(300, this.plot.clientWidth / 2);
    const fits = (name) => {
      const traces = inView.filter(({ detail }) => detail === name);
      return traces.length > 0 && traces.every(({ x }) => x.length <= room);
    };
    const data = inView
      .filter(({ detail, instead_of }) => (detail ? fits(detail) : !(instead_of && fits(instead_of))))
      .map((trace) => ({ ...trace, x: Array.from(trace.x, timeText) }));

    const layout = structuredClone(this.layout);
    layout.xaxis.range = layout.xaxis2.range = this.view.map(timeText);
    Object.assign(layout.yaxis, find("#log-scale").checked ? this.logScale : { type: "linear" });
    find("#crowded").hidden = fits("trades");
    Plotly.react(this.plot, data, layout, { ...PLOT_CONFIG, doubleClick: false });
  }
}
