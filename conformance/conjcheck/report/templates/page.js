// Shows the rows that have a chosen verdict and the words typed. Without scripts, every row shows.
const form = document.querySelector("form.filter");
const rows = [...document.querySelectorAll("[data-verdicts]")];

// So that "normal-gamma", "normal_gamma" and "normal gamma" find one another.
const plain = (text) => text.toLowerCase().replace(/[-_]/g, " ");
const chosenVerdicts = () => [...form.querySelectorAll("input:checked")].map((box) => box.value);

function filter() {
  const chosen = chosenVerdicts();
  const words = form.elements.words.value.split(/\s+/).map(plain);
  for (const row of rows) {
    const verdicts = row.dataset.verdicts.split(" ");
    const name = plain(row.dataset.name);
    const wanted = chosen.length === 0 || chosen.some((verdict) => verdicts.includes(verdict));
    row.hidden = !(wanted && words.every((word) => name.includes(word)));
  }
  for (const group of document.querySelectorAll("[data-group]")) {
    group.hidden = !group.querySelector("[data-verdicts]:not([hidden])");
  }
  // Once few rows are left, the folded groups open to show them.
  if (rows.filter((row) => !row.hidden).length <= 100 && rows.some((row) => row.hidden)) {
    for (const group of document.querySelectorAll("details[data-group]:not([hidden])")) group.open = true;
  }
  document.querySelector(".nothing").hidden = rows.some((row) => !row.hidden);
}

// The filter is kept in the page's address, so that it survives a reload and can be sent to someone.
function remember(hash) {
  const address = new URL(location.href);
  const kept = { verdicts: chosenVerdicts().join(","), words: form.elements.words.value };
  for (const [name, value] of Object.entries(kept)) {
    if (value) address.searchParams.set(name, value);
    else address.searchParams.delete(name);
  }
  address.hash = hash;
  history.replaceState(null, "", address);
}

function recall() {
  const kept = new URLSearchParams(location.search);
  const chosen = (kept.get("verdicts") ?? "").split(",");
  for (const box of form.querySelectorAll("[type=checkbox]")) box.checked = chosen.includes(box.value);
  form.elements.words.value = kept.get("words") ?? "";
  filter();
}

// Where the browser keeps the clipboard from the page, the report is selected for the reader to copy.
async function copy(button) {
  const report = button.closest(".body").querySelector("pre.paste");
  try {
    await navigator.clipboard.writeText(report.textContent);
    button.textContent = "Copied";
  } catch {
    report.parentElement.open = true;
    getSelection().selectAllChildren(report);
    button.textContent = "Selected below: copy it";
  }
}

// A link to a finding opens it, even when the filter was hiding it.
function reveal() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (target?.tagName !== "DETAILS") return;
  if (target.hidden) {
    form.reset();
    filter();
    remember(location.hash);
  }
  for (let fold = target; fold; fold = fold.parentElement.closest("details")) fold.open = true;
  target.scrollIntoView();
}

if (form) {
  form.hidden = false;
  form.addEventListener("input", () => {
    filter();
    remember(""); // a link to a finding would undo the new filter at the next reload
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  addEventListener("pageshow", recall);
  addEventListener("hashchange", reveal);
  recall();
  reveal();
}
for (const button of document.querySelectorAll("button.copy")) {
  button.hidden = false;
  button.addEventListener("click", () => copy(button));
}
