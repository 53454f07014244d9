// Draws plotly figures in the console's theme. A figure names its colours as "var(--c1)".
(() => {
  // plotly's default offers to send a chart, memory text included, to its own cloud.
  const config = { showSendToCloud: false, displaylogo: false, displayModeBar: false, responsive: true };

  const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(name).trim();

  function themed(figure) {
    return JSON.parse(JSON.stringify(figure), (key, value) => {
      const variable = /color$/.test(key) && typeof value === "string" && value.match(/^var\((--[\w-]+)\)$/);
      return variable ? colour(variable[1]) : value;
    });
  }

  function template() {
    const font = { family: colour("--font"), size: 12, color: colour("--muted") };
    const axis = { gridcolor: colour("--line"), zeroline: false, automargin: true, ticklabelstandoff: 6 };
    return {
      layout: {
        font,
        paper_bgcolor: "rgba(0,0,0,0)",
        plot_bgcolor: "rgba(0,0,0,0)",
        colorway: [1, 2, 3, 4, 5, 6, 7, 8].map((number) => colour(`--c${number}`)),
        margin: { l: 8, r: 16, t: 8, b: 8 },
        xaxis: axis,
        yaxis: axis,
        legend: { orientation: "h", x: 0, y: 1.04, yanchor: "bottom", traceorder: "normal" },
        hoverlabel: {
          bgcolor: colour("--surface"),
          bordercolor: colour("--line-strong"),
          font: { ...font, color: colour("--ink") },
          align: "left",
        },
      },
    };
  }

  async function draw(element) {
    const { data, layout } = themed(JSON.parse(document.getElementById(element.dataset.chart).textContent));
    await Plotly.react(element, data, { dragmode: false, ...layout, template: template() }, config);
    if (element.dataset.drawn) return;
    element.dataset.drawn = "true";
    // A trace's meta.links holds one address for each of its points.
    const link = ({ points: [point] }) => point.data.meta?.links?.[point.pointIndex];
    const cursor = (name) => (element.querySelector(".nsewdrag").style.cursor = name);
    element.on("plotly_click", (event) => link(event) && location.assign(link(event)));
    element.on("plotly_hover", (event) => cursor(link(event) ? "pointer" : ""));
    element.on("plotly_unhover", () => cursor(""));
  }

  const drawAll = (selector) => document.querySelectorAll(selector).forEach(draw);
  document.addEventListener("holdfast:theme", () => drawAll("[data-chart]"));
  document.addEventListener("htmx:afterSettle", () => drawAll("[data-chart]:not([data-drawn])"));
  drawAll("[data-chart]");

  Holdfast.charts = { config, colour };
})();
