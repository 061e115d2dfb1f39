// Put into a copy of a report, before its own script. It writes what it finds into the title.
"use strict";

const errors = [];
window.addEventListener("error", (event) => errors.push(event.message ?? "a resource failed"), true);
document.addEventListener("securitypolicyviolation", (event) => errors.push(event.blockedURI));

function sortAndRead(title, shown) {
    const table = document.querySelector("#tables table");
    const heads = Array.from(table.tHead.rows[0].cells);
    const column = heads.findIndex((head) => head.textContent === shown);

    heads.find((head) => head.textContent === title).querySelector("button").click();
    return Array.from(table.tBodies[0].rows, (row) => row.cells[column].textContent).join("|");
}

window.addEventListener("load", () => {
    const pictures = Array.from(document.images).filter((image) => image.offsetWidth > 0);
    const root = document.documentElement;

    document.title = [
        `up=${sortAndRead("median", "median")}`,
        `down=${sortAndRead("median", "median")}`,
        `names=${sortAndRead("workload", "workload")}`,
        `pictures=${[...new Set(pictures.map((image) => image.naturalWidth > 0 && image.className))]}`,
        `overflows=${root.scrollWidth > root.clientWidth}`,
        `errors=${errors}`,
    ].join(";");
});
