// One gene's series against age, and its neighbours on a fixed ring.
const WIDTH = 200, HEIGHT = 130, LEFT = 42, RIGHT = 6, TOP = 8, BOTTOM = 32;

function scale(values, from, to) {
  const low = Math.min(...values), span = Math.max(...values) - low;
  return (value) => (span ? from + ((value - low) / span) * (to - from) : (from + to) / 2);
}

function ends(values) {
  const low = Math.min(...values), high = Math.max(...values);
  let digits = 3;
  while (digits < 6 && low !== high && low.toPrecision(digits) === high.toPrecision(digits)) digits++;
  return [...new Set([low, high])].map((value) => [value, String(Number(value.toPrecision(digits)))]);
}

function fitted(values) {
  const mean = (numbers) => numbers.reduce((sum, number) => sum + number) / numbers.length;
  const middle = mean(data.x), level = mean(values);
  const slope = mean(data.x.map((x, group) => (x - middle) * values[group])) / mean(data.x.map((x) => (x - middle) ** 2));
  return (x) => level + slope * (x - middle);
}

function chart(title, words, values, significant) {
  const figure = html("figure", {}, html("figcaption", {}, html("strong", {}, title), words));
  if (!values) return figure;
  const x = scale(data.x, LEFT + 5, WIDTH - RIGHT), y = scale(values, HEIGHT - BOTTOM - 5, TOP), floor = HEIGHT - BOTTOM;
  const places = values.map((value, group) => ({ cx: x(data.x[group]), cy: y(value) }));
  const picture = svg(
    "svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `${title} against age: ${words}` },
    svg("path", { class: "axis", d: `M${LEFT} ${TOP - 4}V${floor}H${WIDTH}` }),
    ...ends(values).map(([value, label]) => svg("text", { x: LEFT - 3, y: y(value) + 4, "text-anchor": "end" }, label)),
    svg("text", { x: LEFT, y: floor + 13 }, age(0)),
    svg("text", { x: WIDTH, y: floor + 13, "text-anchor": "end" }, age(groups - 1)),
    svg("text", { x: (LEFT + WIDTH) / 2, y: floor + 25, "text-anchor": "middle" }, data.xLabel),
    svg("g", { class: significant ? "dots significant" : "dots" }, ...places.map((place) => svg("circle", { ...place, r: 2.2 }))),
  );
  // Within donors, a line through all the dots is not the trend that was tested.
  if (significant && !data.followed) {
    const line = fitted(values), [first, last] = [data.x[0], data.x.at(-1)];
    picture.append(svg("line", { class: "fit", x1: x(first), x2: x(last), y1: y(line(first)), y2: y(line(last)) }));
  }
  const now = picture.appendChild(svg("circle", { class: "now", r: 4.5 }));
  figure.mark = (group) => fill(now, places[group], []);
  figure.append(picture);
  return figure;
}

// Each neighbour with the threshold at which its edge enters at each age, those that vary most if there are many.
function neighboursOf(gene, list) {
  const found = [];
  for (let end = data.edges.indexOf(gene); end >= 0; end = data.edges.indexOf(gene, end + 1)) {
    const edge = end >> 1;
    const entry = Array.from(data.entry[list.method].subarray(edge * groups, (edge + 1) * groups), (k) => k || list.thresholds + 1);
    const variation = entry.reduce((sum, k) => sum + k * k, 0) - entry.reduce((sum, k) => sum + k) ** 2 / groups;
    found.push({ gene: data.edges[end ^ 1], entry, variation });
  }
  const shown = [...found].sort((a, b) => b.variation - a.variation).slice(0, data.mostNeighbours);
  return { all: found, shown: shown.sort((a, b) => a.gene - b.gene) };
}

function marker(gene, x, y) {
  const trend = data.expressionTrend[gene];
  if (trend) return svg("path", { class: trend > 0 ? "up" : "down", d: `M${x} ${y - 8 * trend}l7.5 ${13 * trend}h-15z` });
  return svg("circle", { class: data.measured[gene] ? "flat" : "unmeasured", cx: x, cy: y, r: 5 });
}

function star(gene, neighbours) {
  const picture = svg("svg", { viewBox: "-190 -180 380 360", role: "img", "aria-label": `The neighbours of ${data.genes[gene]}` });
  neighbours.forEach((neighbour, step) => {
    const angle = (2 * Math.PI * step) / neighbours.length, x = 100 * Math.sin(angle), y = -100 * Math.cos(angle);
    const left = x < -1e-6, name = data.genes[neighbour.gene];
    const turn = neighbours.length > 10 ? (angle * 180) / Math.PI + (left ? 90 : -90) : 0;
    const anchor = !turn && Math.abs(x) < 20 ? "middle" : left ? "end" : "start";
    const label = { transform: `translate(${1.15 * x} ${1.15 * y}) rotate(${turn})`, "text-anchor": anchor, dy: 4 };
    neighbour.line = svg("line", { class: "edge", x2: x, y2: y });
    picture.append(neighbour.line, marker(neighbour.gene, x, y), svg("text", label, name.length > 10 ? `${name.slice(0, 9)}…` : name, svg("title", {}, name)));
  });
  picture.append(svg("circle", { r: 8 }));
  return picture;
}
