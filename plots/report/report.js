"use strict";

const collator = new Intl.Collator("en", { numeric: true });

/**
 * Numbers come before texts, and empty cells last, in either direction.
 * @param {HTMLTableRowElement} row
 * @param {number} column
 */
function sortKey(row, column) {
    const { dataset, textContent } = row.cells[column];
    const rank = "v" in dataset ? 0 : textContent !== "" ? 1 : 2;
    return { row, rank, number: Number(dataset.v), text: textContent };
}

/** @param {HTMLTableCellElement} head */
function sortBy(head) {
    const body = head.closest("table").tBodies[0];
    const sign = head.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    const keys = Array.from(body.rows, (row) => sortKey(row, head.cellIndex));
    const sorted = document.createElement("tbody");

    keys.sort((a, b) => a.rank - b.rank ||
        sign * (a.rank === 0 ? a.number - b.number : collator.compare(a.text, b.text)));
    body.replaceChildren(); // at once, since taking rows out one by one is quadratic
    for (const { row } of keys) {
        sorted.append(row);
    }
    body.replaceWith(sorted);
    for (const other of head.parentElement.cells) {
        other.removeAttribute("aria-sort");
    }
    head.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
}

document.addEventListener("click", (event) => {
    const head = event.target.closest("th");
    if (head !== null) {
        sortBy(head);
    }
});
