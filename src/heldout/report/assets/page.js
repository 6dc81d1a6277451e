// Draws the charts and gives them their tools. Users' text enters the page through textContent only.
const page = JSON.parse(document.getElementById("payload").textContent);
const drawn = new Map(); // chart name -> {view, width}
const signals = new Map(); // chart name -> values that an explorer has set, kept for the next drawing

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function button(text, onclick) {
  return element("button", { type: "button", onclick }, text);
}

function display(value) {
  if (typeof value !== "number") return String(value ?? "–");
  return value.toLocaleString("en", Math.abs(value) >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 4 });
}

// A Korean, Chinese or Japanese character is as wide as two letters.
function breadth(text) {
  return text.length + (text.match(/[\u2e80-\ud7a3]/g)?.length ?? 0);
}

function longestKey(part) {
  if (!part || typeof part !== "object") return 0;
  const keys = part.domain && part.range ? part.domain : [];
  return Math.max(0, ...keys.map((key) => breadth(String(key))), ...Object.values(part).map(longestKey));
}

function fitted(chart, width) {
  const spec = structuredClone({ config: page.theme, data: { values: chart.rows }, padding: 2, ...chart.drawing });
  spec.config.axisY.labelLimit = Math.min(360, width * 0.36);
  const entry = Math.min(260, width * 0.45, 7 * longestKey(chart.drawing));
  Object.assign(spec.config.legend, { labelLimit: entry + 24, columns: Math.max(1, Math.floor((width - 40) / (entry + 30))) });
  if (!spec.concat) return { height: 250, ...spec, width: width - 4, autosize: { type: "fit-x", contains: "padding" } };
  const around = spec.usermeta.margin + spec.spacing;
  const most = Math.min(4, Math.max(1, Math.floor(width / (110 + around))));
  spec.columns = Math.ceil(spec.concat.length / Math.ceil(spec.concat.length / most));
  for (const panel of spec.concat) {
    panel.width = Math.min(480, (width + spec.spacing) / spec.columns - around);
    if (panel.title) panel.title.limit = panel.width;
  }
  return spec;
}

function tooltip(chart, row, escape) {
  const known = Object.entries(chart.fields).filter(([key]) => row[key] != null);
  return known.map(([key, title]) => `<div>${escape(title)}: <b>${escape(display(row[key]))}</b></div>`).join("");
}

async function draw(figure) {
  const name = figure.dataset.chart;
  const chart = page.charts[name];
  const plot = figure.querySelector(".plot");
  const width = plot.clientWidth;
  if (!width || drawn.get(name)?.width === width) return;
  drawn.get(name)?.view.finalize();
  const { view } = await vegaEmbed(plot, fitted(chart, width), {
    mode: "vega-lite",
    renderer: "svg",
    actions: false,
    defaultStyle: false,
    tooltip: { formatTooltip: (row, escape) => tooltip(chart, row, escape) },
  });
  plot.setAttribute("role", "img");
  plot.setAttribute("aria-label", chart.title);
  drawn.set(name, { view, width });
  steer(name, signals.get(name) ?? {});
}

function steer(name, values) {
  signals.set(name, values);
  const view = drawn.get(name)?.view;
  for (const { name: signal } of page.charts[name].drawing.params ?? []) {
    if (signal in values) view?.signal(signal, values[signal]);
  }
  view?.runAsync();
}

async function download(name, type) {
  const href = await drawn.get(name).view.toImageURL(type, type === "png" ? 2 : 1);
  element("a", { href, download: `${name}.${type}` }).click();
}

function numbers(chart) {
  const keys = Object.keys(chart.fields);
  const head = element("tr", {}, ...keys.map((key) => element("th", { scope: "col" }, chart.fields[key])));
  const rows = chart.rows.map((row) => element("tr", {}, ...keys.map((key) => element("td", {}, display(row[key])))));
  const table = element("table", {}, element("thead", {}, head), element("tbody", {}, ...rows));
  return element("div", { className: "scroll", tabIndex: 0 }, table);
}

function addTools(figure) {
  const name = figure.dataset.chart;
  const toggle = button(page.labels.numbers, () => {
    const open = figure.querySelector(".scroll");
    if (open) open.remove();
    else figure.append(numbers(page.charts[name]));
    toggle.setAttribute("aria-expanded", !open);
  });
  toggle.setAttribute("aria-expanded", false);
  const saves = ["png", "svg"].map((type) => button(type.toUpperCase(), () => download(name, type)));
  const tools = element("div", { className: "tools", role: "group", ariaLabel: page.charts[name].title });
  tools.append(toggle, ...saves);
  figure.append(tools);
}

function shorten(scroll) {
  const rows = [...scroll.querySelectorAll("tbody tr")];
  if (rows.length <= 13) return;
  const more = button(`${page.labels.all} (${display(rows.length)})`, () => show(scroll.classList.contains("short")));
  function show(all) {
    scroll.classList.toggle("short", !all);
    more.ariaExpanded = all;
  }
  more.className = "more";
  scroll.after(more);
  show(false);
  if (rows.length <= 40) return;
  const label = page.labels.search;
  const input = element("input", { type: "search", className: "search", placeholder: label, ariaLabel: label });
  input.oninput = () => {
    const wanted = input.value.toLowerCase();
    for (const row of rows) row.hidden = !row.textContent.toLowerCase().includes(wanted);
    show(wanted !== "");
  };
  scroll.before(input);
}

function followSections() {
  // In a notebook's frame, a plain link to "#id" would load the notebook's own address.
  for (const link of document.querySelectorAll('a[href^="#"]')) {
    link.onclick = (event) => {
      event.preventDefault();
      const section = document.querySelector(link.getAttribute("href"));
      section.scrollIntoView();
      section.focus({ preventScroll: true });
    };
  }
  addEventListener("scroll", () => {
    const passed = [...document.querySelectorAll("section")].filter((each) => each.getBoundingClientRect().top < 160);
    for (const link of document.querySelectorAll("nav a")) {
      link.ariaCurrent = link.getAttribute("href") === `#${passed.at(-1)?.id}` ? "true" : null;
    }
  });
}

async function drawAll() {
  for (const figure of document.querySelectorAll("figure")) {
    await draw(figure).catch(reportError); // one chart that fails must not take the others with it
    await new Promise((resume) => setTimeout(resume));
  }
  document.body.dataset.drawn = document.body.clientWidth;
}

document.querySelectorAll("figure").forEach(addTools);
document.querySelectorAll(".scroll").forEach(shorten);
followSections();
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((each) => (each.open = true)));

let drawing = drawAll();
let resting;
addEventListener("resize", () => {
  clearTimeout(resting);
  resting = setTimeout(() => (drawing = drawing.then(drawAll)), 200);
});
