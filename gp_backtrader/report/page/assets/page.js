// Brings the page to life.

// A hidden chart has no width, so each is drawn when it is shown.
function drawCharts() {
  for (const chart of document.querySelectorAll(".chart")) {
    if (chart.closest("[hidden]")) continue;
    const { data, layout } = ownData(chart);
    Plotly.newPlot(chart, data, layout, PLOT_CONFIG);
  }
}

function showChosen({ dataset: { chooses }, value }) {
  for (const part of document.querySelectorAll(`[data-${chooses}]`)) {
    part.hidden = part.dataset[chooses] !== value;
  }
}

const timeline = new Timeline(document.querySelector("#bar-by-bar"));

for (const chooser of document.querySelectorAll("[data-chooses]")) {
  showChosen(chooser);
  chooser.onchange = () => {
    showChosen(chooser);
    drawCharts();
    if (chooser.dataset.chooses === "run") {
      timeline.run = Number(chooser.value);
      timeline.draw();
    }
  };
}
drawCharts();
document.querySelectorAll(".listing").forEach(setUpListing);

for (const trades of document.querySelectorAll(".trades tbody")) {
  trades.onclick = ({ target }) => {
    const [, entry, exit] = target.closest("tr").cells;
    timeline.showTrade(entry.textContent, exit.textContent);
  };
}
