// Unpacks what report/payload.py packed. Names reach the page only as text nodes.
const ARRAYS = { uint8: Uint8Array, int8: Int8Array, uint16: Uint16Array, uint32: Uint32Array, float32: Float32Array };

async function unpack(text) {
  const packed = atob(text), bytes = new Uint8Array(packed.length);
  for (let index = 0; index < packed.length; index++) bytes[index] = packed.charCodeAt(index);
  const buffer = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  const end = new Uint8Array(buffer).indexOf(10) + 1;
  const revive = (_, value) => (value?.array in ARRAYS ? new ARRAYS[value.array](buffer, end + value.start, value.length) : value);
  return JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 0, end)), revive);
}

const byId = (id) => document.getElementById(id);
const data = await unpack(byId("payload").textContent);
const groups = data.ages.length;
const knownSets = data.known.map(([name, genes]) => [name, new Set(genes)]);
const knownIn = (gene) => knownSets.filter(([, genes]) => genes.has(gene)).map(([name]) => name);

for (const list of data.lists) {
  const columns = Object.entries(list.columns);
  list.rows = list.columns.gene.map((_, row) => ({ rank: row + 1, ...Object.fromEntries(columns.map(([name, cells]) => [name, cells[row]])) }));
  list.rowOf = new Map(list.rows.map((row) => [row.gene, row]));
}

function seriesAt({ steps, low, high }, index) {
  return Array.from(steps.subarray(index * groups, (index + 1) * groups), (step) => low[index] + (step / 255) * (high[index] - low[index]));
}

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const counted = (number) => number.toLocaleString("en");
const signed = (number, digits) => (number < 0 ? "−" : "+") + Math.abs(number).toFixed(digits);
const chance = (q) => (q < 0.001 ? q.toExponential(0) : q.toPrecision(2));
const age = (group) => String(Number(data.ages[group].toPrecision(4)));
