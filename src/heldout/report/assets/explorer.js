// The threshold explorer. The counts at each step come from the library; this only adds and divides them.
const OUTCOMES = ["tp", "fp", "fn", "tn"];

function measures({ tp, fp, fn, tn }) {
  const all = tp + fp + fn + tn;
  return {
    recall: tp / (tp + fn),
    specificity: tn / (tn + fp),
    precision: tp / (tp + fp),
    accuracy: (tp + tn) / all,
    f1: (2 * tp) / (2 * tp + fp + fn),
    flagged: (tp + fp) / all,
  };
}

function profit(step, payoffs) {
  const sum = (worth) => OUTCOMES.reduce((total, key) => total + step[key] * worth(key), 0);
  return sum((key) => payoffs[key]) / sum(() => 1);
}

function percentage(value) {
  if (Number.isNaN(value)) return page.labels.undefined;
  const tenths = Math.round(1000 * value);
  if (tenths === 1000 && value < 1) return "> 99.9%";
  return tenths === 0 && value > 0 ? "< 0.1%" : `${(tenths / 10).toFixed(1)}%`;
}

function explore(root) {
  const { steps, start, rule, presets, payoffs: given, priced, charts } = page.explorers[root.dataset.explorer];
  const slider = Object.assign(root.querySelector("input[type=range]"), { min: 0, max: steps.length - 1, value: start });
  const inputs = OUTCOMES.map((key) => Object.assign(root.querySelector(`[name=${key}]`), { value: given[key] }));
  const payoffs = () => Object.fromEntries(inputs.map((input) => [input.name, Number(input.value)]));
  const show = (key, text) => (root.querySelector(`[data-show=${key}]`).textContent = text);

  function richest() {
    const worth = payoffs();
    const profits = steps.map((step) => profit(step, worth));
    return profits.lastIndexOf(Math.max(...profits));
  }

  const choices = [...presets.map(({ title, step }) => [title, () => step]), [page.labels.richest, richest]];
  let picked = presets.findIndex((each) => each.rule === rule);
  const buttons = choices.map(([title, step], index) =>
    button(title, () => ((picked = index), (slider.value = step()), update())),
  );
  root.querySelector(".presets").append(...buttons);

  function option(step, edited) {
    // A rule's own threshold has seventeen digits, and the rule's name says the same.
    const named = ["youden", "closest", "f1", ...(priced && !edited ? ["profit"] : [])];
    const preset = presets.find((each) => steps[each.step] === step && named.includes(each.rule));
    return `--threshold${step.threshold < 0 && !preset ? "=" : " "}${preset?.rule ?? step.threshold}`;
  }

  function update() {
    const step = steps[slider.value];
    const worth = payoffs();
    const edited = OUTCOMES.some((key) => worth[key] !== given[key]);
    const prices = priced || edited ? ` --profit ${OUTCOMES.map((key) => `${key}=${worth[key]}`).join(",")}` : "";
    slider.ariaValueText = show("threshold", display(step.threshold));
    for (const key of OUTCOMES) show(key, display(step[key]));
    for (const [key, value] of Object.entries(measures(step))) show(key, percentage(value));
    show("profit", display(profit(step, worth)));
    show("option", option(step, edited) + prices);
    // Several rules can agree on a step. Only one button is lit: the last one picked, if it is among them.
    const here = choices.map(([, place]) => place() === Number(slider.value));
    const lit = here[picked] ? picked : here.indexOf(true);
    buttons.forEach((each, index) => (each.ariaPressed = index === lit));
    const paid = Object.fromEntries(OUTCOMES.map((key) => [`pay_${key}`, worth[key]]));
    for (const name of charts) steer(name, { chosen: step.threshold, ...paid });
  }

  root.addEventListener("input", update);
  update();
}

document.querySelectorAll(".explorer").forEach(explore);
