"use strict";
const fold = (text) => text.normalize("NFKC").toLowerCase();

for (const search of document.querySelectorAll(".search")) {
  const rows = [...search.nextElementSibling.querySelectorAll("tbody tr")];
  const texts = rows.map((row) => fold([...row.cells].map((cell) => cell.textContent).join("\n")));
  search.hidden = false;
  search.querySelector("input").addEventListener("input", (event) => {
    const wanted = fold(event.target.value.trim());
    rows.forEach((row, i) => (row.hidden = !texts[i].includes(wanted)));
    const found = rows.filter((row) => !row.hidden).length;
    search.querySelector("output").value = wanted ? `${found} / ${rows.length}` : "";
    search.classList.toggle("active", Boolean(wanted));
  });
}

// Paper cannot be unfolded.
addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("details:not([open])");
  closed.forEach((details) => (details.open = true));
  addEventListener("afterprint", () => closed.forEach((details) => (details.open = false)), {
    once: true,
  });
});
