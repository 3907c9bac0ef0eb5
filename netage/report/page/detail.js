// What happens to the chosen gene.
let shown = null;

function story(gene, list, charted) {
  const row = list.rowOf.get(gene), sentences = [];
  if (row) {
    const own = row.specific === row.centrality ? "That is a trend of its own" : `Its ${row.specific} has a trend of its own`;
    const kind = row.specific ? own : "That cannot be told from a drift of the whole network";
    sentences.push(`In ${list.label}, its ${row.centrality} ${row.r > 0 ? "rises" : "falls"} with age (q = ${chance(row.q)}). ${kind}.`);
  } else sentences.push(`It is not predicted in ${list.label}.`);
  const others = data.lists.filter((other) => other !== list && other.rowOf.has(gene)).map((other) => other.label);
  if (others.length) sentences.push(`It is ${row ? "also " : ""}predicted in ${others.join(", ")}.`);
  const trend = data.expressionTrend[gene];
  if (data.measured[gene]) sentences.push(`Its expression ${trend ? (trend > 0 ? "rises" : "falls") : "has no significant trend"} with age.`);
  else sentences.push("It was not measured, so it moves only with its neighbours.");
  if (knownIn(gene).length) sentences.push(`It is a known gene of “${knownIn(gene).join("” and “")}”.`);
  if (!charted) sentences.push("To keep this page small, its centralities are left out; netage.plot.gene draws them.");
  else if (charted !== list) sentences.push(`The charts are from ${charted.label}.`);
  return sentences.join(" ");
}

function charts(gene, list) {
  const r = data.expressionR[gene], trend = data.expressionTrend[gene];
  const expression = data.measured[gene]
    ? chart("expression", Number.isNaN(r) ? "constant" : `r = ${signed(r, 2)}${trend ? ", significant" : ""}`, seriesAt(data.expression, gene), trend)
    : chart("expression", "not measured");
  const centralities = (list ? data.centralities : []).map((name, step) => {
    const index = list.charted.indexOf(gene) * data.centralities.length + step;
    const [r, q, specific] = list.statistics.subarray(3 * index, 3 * index + 3), significant = q < data.level;
    const words = Number.isNaN(r) ? "constant" : `r = ${signed(r, 2)}, q = ${chance(q)}${significant ? (specific ? ", specific" : ", drift") : ""}`;
    const values = seriesAt(list.series, index);
    return chart(name, words, Number.isNaN(r) && !data.followed ? values.fill(values[0]) : values, significant);
  });
  return [...centralities, expression];
}

// The threshold at which the gene's number of edges rises or falls most with age.
function liveliest(neighbours, thresholds) {
  const middle = data.x.reduce((sum, x) => sum + x) / groups, gain = new Float64Array(thresholds + 2);
  for (const { entry } of neighbours) entry.forEach((k, group) => (gain[k] += data.x[group] - middle));
  let best = 0, most = 1e-6, slope = 0;
  for (let k = 1; k <= thresholds; k++) if (Math.abs((slope += gain[k])) > most) [best, most] = [k, Math.abs(slope) + 1e-6];
  return best;
}

function showGene(gene, list) {
  const charted = [list, data.lists[data.main]].find((each) => each.charted.includes(gene)), source = charted ?? list;
  shown = { gene, list: source, figures: charts(gene, charted), ...neighboursOf(gene, source) };
  byId("detail").hidden = false;
  byId("name").textContent = data.genes[gene];
  byId("story").textContent = story(gene, list, charted);
  byId("charts").replaceChildren(...shown.figures);
  byId("neighbourhood").hidden = !data.hasEdges[gene];
  byId("star").replaceChildren(star(gene, shown.shown));
  byId("thresholds").hidden = source.thresholds === 1;
  Object.assign(byId("threshold"), { max: source.thresholds, value: source.threshold });
  const best = liveliest(shown.all, source.thresholds);
  Object.assign(byId("liveliest"), { value: best, textContent: `Its edges change most at threshold ${best}` });
  byId("liveliest").hidden = !best;
  showAge();
}

function showAge() {
  const group = byId("age").valueAsNumber, threshold = byId("threshold").valueAsNumber, { list, all } = shown;
  const present = ({ entry }) => entry[group] <= threshold;
  byId("age-shown").value = age(group);
  byId("age").setAttribute("aria-valuetext", `age ${age(group)}, snapshot ${group + 1} of ${groups}`);
  byId("threshold-shown").value = `${threshold}${list.pooled && threshold === list.threshold ? ", standing in for all" : ""}`;
  for (const figure of shown.figures) figure.mark?.(group);
  for (const neighbour of shown.shown) neighbour.line.classList.toggle("present", present(neighbour));
  const drawn = all.length > shown.shown.length ? ` The ${shown.shown.length} that vary most are drawn.` : "";
  byId("present").textContent = `${all.filter(present).length} of its ${all.length} edges at this age.${drawn}`;
}

Object.assign(byId("age"), { max: groups - 1, value: 0, oninput: showAge });
byId("threshold").oninput = showAge;
byId("liveliest").onclick = () => {
  byId("threshold").value = byId("liveliest").value;
  showAge();
};
