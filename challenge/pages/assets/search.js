// Finding a tile or a target by its id, and releasing it.
"use strict";

/** An id's last number, without its zeros, and what stands before it. */
const splitId = (id) =>
  id
    .toUpperCase()
    .match(/^(.*?)0*(\d*)$/s)
    .slice(1);

/** "770", "t770" and "T00770" all find T00770. */
function subjectsCalled(typed) {
  const exact = SUBJECTS.find(typed);
  if (exact) return [exact];
  const [letters, digits] = splitId(typed);
  return SUBJECTS.all.filter(({ id }) => {
    if (!id.endsWith(digits)) return false;
    const [ownLetters, ownDigits] = splitId(id);
    return ownDigits === digits && ownLetters.endsWith(letters);
  });
}

function connectSearch() {
  const box = byId("search");
  let search; // one search is one entry in the history, however many ids it passes through
  const begin = () => (search = { earlierPick: cursor.pick, hasJumped: false, match: null });
  box.onfocus = () => {
    begin();
    box.select();
  };
  box.oninput = () => {
    const typed = box.value.normalize("NFKC").trim();
    const found = typed ? subjectsCalled(typed) : [];
    search.match = found.length === 1 ? found[0] : null;
    const pick = search.match ?? search.earlierPick; // the start of an unknown id may be a known one
    if (pick !== cursor.pick) {
      (search.hasJumped ? goTo : jumpTo)({ pick });
      search.hasJumped = true;
    }
    const problem = found.length ? `${counted(found.length, SUBJECTS.noun)} match` : `No such ${SUBJECTS.noun}`;
    fill(byId("search-result"), typed && !search.match && problem);
  };
  box.onkeydown = (event) => {
    if (event.isComposing) return;
    if (event.key === "Enter" && search.match) reveal(byId("subject-card"));
    else if (event.key === "Escape" || (event.key === "Enter" && !box.value)) box.blur();
  };
  box.placeholder = box.ariaLabel = `Find a ${SUBJECTS.noun}`;
  byId("release").onclick = release;
  addEventListener("popstate", () => {
    clearSearch();
    begin();
  });
}

function clearSearch() {
  byId("search").value = "";
  fill(byId("search-result"));
}

function showPick(pick) {
  byId("release").hidden = !pick;
  fill(byId("picked"), pick && link({ pick }, `Show ${pick.id}`));
  if (document.activeElement !== byId("search")) clearSearch();
}

function release() {
  clearSearch();
  goTo({ pick: null });
}
