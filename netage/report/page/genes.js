// The table of genes: search, filter, sort and choose.
const PAGE = 10, MOVERS_NAMED = 4;
const view = { column: "Rank", descending: false, page: 0 };
const currentList = () => data.lists[byId("list").value];
const arrow = (up, words) => html("span", { class: up ? "up" : "down" }, `${up ? "▲" : "▼"} ${words}`);

function geneButton(gene) {
  const button = html("button", { type: "button" }, data.genes[gene]);
  button.onclick = () => {
    showGene(gene, currentList());
    markChosen();
    byId("name").focus({ preventScroll: true });
    byId("detail").scrollIntoView({ block: "start" });
  };
  return button;
}

function expressionCell({ gene }) {
  const trend = data.expressionTrend[gene], movers = data.movers[gene];
  if (data.measured[gene]) return trend ? arrow(trend > 0, trend > 0 ? "rises" : "falls") : "no trend";
  if (!movers?.length) return movers ? "no neighbour trends; moved from further off" : "not measured";
  const named = movers.slice(0, MOVERS_NAMED).flatMap((mover) => [arrow(data.expressionTrend[mover] > 0, ""), geneButton(mover), " "]);
  return html("span", {}, ...named, movers.length > MOVERS_NAMED ? `and ${movers.length - MOVERS_NAMED} more` : "");
}

// A column's `key` sorts it. Those that only a prediction has are `predicted`.
const COLUMNS = [
  { name: "Rank", number: true, predicted: true, key: (row) => row.rank, show: (row) => counted(row.rank) },
  { name: "Gene", key: (row) => row.gene, show: (row) => geneButton(row.gene) },
  { name: "Trend", key: (row) => row.centrality ?? "~", show: (row) => (row.rank ? arrow(row.r > 0, row.centrality) : "not predicted") },
  { name: "Kind", predicted: true, key: (row) => !row.specific, show: (row) => (row.specific ? "specific" : "drift") },
  { name: "r", number: true, predicted: true, key: (row) => row.r, show: (row) => signed(row.r, 2) },
  { name: "q", number: true, predicted: true, key: (row) => row.q, show: (row) => chance(row.q) },
  { name: "Edges gained", number: true, predicted: true, key: (row) => row.change, show: (row) => signed(row.change, 1) },
  { name: "Stability", number: true, predicted: true, key: (row) => row.stability, show: (row) => `${Math.round(100 * row.stability)}%`, needs: (list) => list.columns.stability },
  { name: "Expression", key: ({ gene }) => data.movers[gene]?.length ?? data.expressionTrend[gene], show: expressionCell },
  { name: "Known in", key: ({ gene }) => -knownIn(gene).length, show: ({ gene }) => knownIn(gene).join(", "), needs: () => knownSets.length },
];
const FILTERS = {
  all: () => true,
  specific: (row) => row.specific,
  drift: (row) => row.rank && !row.specific,
  up: (row) => row.r > 0,
  down: (row) => row.r < 0,
  new: (row) => row.rank && !data.expressionTrend[row.gene],
  known: (row) => knownIn(row.gene).length,
};

// A search covers every gene of the network, and an exact match comes first.
function chosenRows(list, query) {
  const name = (gene) => data.genes[gene].toLowerCase();
  const rows = query
    ? [...data.genes.keys()].filter((gene) => name(gene).includes(query)).map((gene) => list.rowOf.get(gene) ?? { gene })
    : list.rows.filter((row) => Boolean(data.measured[row.gene]) === byId("measured").checked);
  const column = COLUMNS.find((each) => each.name === view.column), sign = view.descending ? -1 : 1;
  const lead = (row) => (name(row.gene) === query ? 0 : column.predicted && !row.rank ? 2 : 1);
  const order = (a, b) => sign * ((column.key(a) > column.key(b)) - (column.key(a) < column.key(b)));
  return rows.filter(FILTERS[byId("filter").value]).sort((a, b) => lead(a) - lead(b) || order(a, b));
}

const headings = COLUMNS.map((column) => {
  const button = html("button", { type: "button" }, column.name);
  button.onclick = () => {
    Object.assign(view, { descending: view.column === column.name && !view.descending, column: column.name });
    showTable(0);
  };
  return html("th", { scope: "col", class: column.number ? "number" : "" }, button);
});

function showTable(page) {
  const list = currentList(), query = byId("search").value.trim().toLowerCase(), rows = chosenRows(list, query);
  const used = (column) => !column.needs || column.needs(list), lastPage = Math.max(0, Math.ceil(rows.length / PAGE) - 1);
  view.page = Math.max(0, Math.min(page, lastPage));
  COLUMNS.forEach((column, place) => {
    headings[place].hidden = !used(column);
    headings[place].setAttribute("aria-sort", view.column !== column.name ? "none" : view.descending ? "descending" : "ascending");
    if (column.show === expressionCell) {
      headings[place].firstChild.textContent = query ? "Expression, or neighbours'" : byId("measured").checked ? "Expression" : "Neighbours that move it";
    }
  });
  const first = view.page * PAGE, visible = rows.slice(first, first + PAGE);
  const cell = (row, column) => html("td", { class: column.number ? "number" : "" }, column.predicted && !row.rank ? "" : column.show(row));
  byId("table").tBodies[0].replaceChildren(...visible.map((row) => html("tr", { "data-gene": row.gene }, ...COLUMNS.filter(used).map((column) => cell(row, column)))));
  byId("table").hidden = !rows.length;
  const none = query ? "No gene of the network has that name and passes the filter." : list.rows.length ? "No gene of this kind." : "This list is empty. Find any gene above to see its course.";
  byId("status").textContent = rows.length ? `${counted(first + 1)} to ${counted(first + visible.length)} of ${counted(rows.length)}. Choose a gene to see its course.` : none;
  for (const [id, disabled] of [["previous", view.page === 0], ["next", view.page === lastPage]]) {
    byId(id).setAttribute("aria-disabled", disabled);
    byId(id).hidden = !lastPage;
  }
  byId("kinds").disabled = Boolean(query);
  const measured = list.rows.filter((row) => data.measured[row.gene]).length;
  byId("measured").nextElementSibling.textContent = `(${counted(measured)})`;
  byId("unmeasured").nextElementSibling.textContent = `(${counted(list.rows.length - measured)})`;
  markChosen();
}

function markChosen() {
  for (const row of byId("table").tBodies[0].rows) {
    if (Number(row.dataset.gene) === shown?.gene) row.setAttribute("aria-current", "true");
    else row.removeAttribute("aria-current");
  }
}

function showList() {
  const { rows } = currentList(), first = rows.find((row) => data.measured[row.gene]) ?? rows[0];
  if (first && !data.measured[first.gene]) byId("unmeasured").checked = true;
  if (shown || first) showGene(shown?.gene ?? first.gene, currentList());
  showTable(0);
}

byId("table").tHead.rows[0].append(...headings);
byId("list").append(...data.lists.map((list, place) => html("option", { value: place }, `${list.label} (${counted(list.rows.length)})`)));
// The main list may be empty while another is not.
byId("list").value = data.lists[data.main].rows.length ? data.main : [...data.lists.keys()].find((place) => data.lists[place].rows.length) ?? data.main;
byId("list").onchange = showList;
for (const id of ["search", "filter", "kinds"]) byId(id).oninput = () => showTable(0);
byId("search").onkeydown = (event) => {
  if (event.key === "Enter") byId("table").querySelector("td button")?.click();
};
byId("previous").onclick = () => showTable(view.page - 1);
byId("next").onclick = () => showTable(view.page + 1);
showList();
byId("loading").hidden = true;
byId("explorer").hidden = false;
