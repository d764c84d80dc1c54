// Builds elements from the server's replies. Users' text only ever becomes text nodes.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export function tableaux({ columns, opens, first }, onExplain) {
  const kind = (column) => (column.numeric ? "number" : "");
  const headings = columns.map((column) => element("th", { scope: "col", className: kind(column) }, column.title));
  const table = element("table", { className: "tableaux" }, element("thead", {}, element("tr", {}, ...headings)));
  const starts = new Map(opens.map((row, k) => [row, first + k]));
  let body;
  columns[0].cells.forEach((input, row) => {
    const cells = columns.map((column) => {
      const cell = element("td", { className: kind(column) }, column.cells[row]);
      if (column.shares) {
        cell.classList.add("bar");
        cell.style.setProperty("--share", `${100 * column.shares[row]}%`);
      }
      return cell;
    });
    if (starts.has(row)) {
      const tableau = starts.get(row);
      body = table.appendChild(element("tbody", { onclick: () => getSelection().isCollapsed && onExplain(tableau) }));
      cells[0].replaceChildren(element("button", { title: "Work this tableau through" }, input || "(no label)"));
    }
    body.append(element("tr", {}, ...cells));
  });
  return table;
}

// A field shows a few digits, but stands for the exact weight until it is edited.
export function weightsGrid(constraints, columns) {
  const headings = columns.map((column) => element("th", { scope: "col" }, column.title));
  const rows = constraints.map((name, k) => {
    const cells = columns.map((column, c) => {
      const input = element("input", { value: column.shown[k], inputMode: "decimal", autocomplete: "off" });
      input.title = column.remarks[k] ?? "";
      input.classList.toggle("loose", Boolean(column.loose[k]));
      input.setAttribute("aria-label", `${name} ${column.title}`.trim());
      Object.assign(input.dataset, { column: c, exact: column.exact[k] });
      return element("td", {}, input);
    });
    return element("tr", {}, element("th", { scope: "row" }, name), ...cells);
  });
  const head = columns.length > 1 ? [element("thead", {}, element("tr", {}, element("td"), ...headings))] : [];
  return element("table", {}, ...head, element("tbody", {}, ...rows));
}

function excerpt({ letters, rows, row, column }) {
  const head = element("tr", {}, element("th"), ...letters.map((letter) => element("th", { scope: "col" }, letter)));
  const lines = rows.map(({ number, cells }) => {
    const culprit = (k) => (row ?? number) === number && (column ?? letters[k]) === letters[k];
    const data = cells.map((text, k) => element("td", { className: culprit(k) ? "culprit" : "" }, text));
    return element("tr", {}, element("th", { scope: "row" }, number), ...data);
  });
  return element("table", {}, head, ...lines);
}

export function problem({ message, choices = [], cells }, onChoose) {
  const buttons = choices.map(({ label, options }) => element("button", { onclick: () => onChoose(options) }, label));
  return [element("p", {}, message), element("div", {}, ...buttons), ...(cells ? [excerpt(cells)] : [])];
}
