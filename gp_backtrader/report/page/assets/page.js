// Brings the page to life. Whatever is shown follows from the controls, so the two always agree.

const section = document.querySelector("#bar-by-bar");
const timeline = section && new Timeline(section); // A notebook's page has none.

function showChosenParts() {
  for (const { dataset: { chooses }, value } of document.querySelectorAll("[data-chooses]")) {
    for (const part of document.querySelectorAll(`[data-${chooses}]`)) {
      part.hidden = part.dataset[chooses] !== value;
    }
  }
  // A hidden chart has no width, so each is drawn when it is shown.
  for (const chart of document.querySelectorAll(".chart")) {
    if (chart.closest("[hidden]") || chart.drawnWidth === chart.clientWidth) continue;
    const { data, layout } = ownData(chart);
    chart.drawnWidth = chart.clientWidth;
    Plotly.newPlot(chart, data, layout, PLOT_CONFIG);
  }
}

function forgetChoice() {
  for (const listing of listings) listing.forget();
  timeline.choice = null;
}

const setSymbol = (place) => (document.querySelector('[data-chooses="symbol"]').value = place);

const PICKS = {
  trade(row) {
    const trade = timeline.trades[chosen("run")][row];
    setSymbol(trade.symbol);
    timeline.showTrade(trade);
  },
  fold: (row) => timeline.showFold(row),
  symbol(row) {
    setSymbol(row);
    timeline.draw();
    timeline.scrollTo("prices");
  },
};

const listings = [...document.querySelectorAll(".listing")].map((element) => {
  const pick = PICKS[element.dataset.picks];
  return new Listing(element, pick && ((row) => (forgetChoice(), pick(row))));
});

showChosenParts();
for (const listing of listings) listing.start();
timeline?.start();

section?.querySelector("#chosen button").addEventListener("click", () => {
  forgetChoice();
  timeline.draw();
});

document.addEventListener("change", ({ target }) => {
  if (["run", "symbol"].includes(target.dataset.chooses)) forgetChoice();
  showChosenParts();
  timeline.draw();
});
