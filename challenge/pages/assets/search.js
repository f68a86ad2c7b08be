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
  let hasJumped = false; // one search is one entry in the history, however many ids it passes through
  box.onfocus = () => {
    hasJumped = false;
    box.select();
  };
  box.oninput = () => {
    const typed = box.value.normalize("NFKC").trim();
    const found = typed ? subjectsCalled(typed) : [];
    const problem = found.length ? `${counted(found.length, SUBJECTS.noun)} match` : `No such ${SUBJECTS.noun}`;
    fill(byId("search-result"), typed && found.length !== 1 && problem);
    if (found.length !== 1) return;
    (hasJumped ? goTo : jumpTo)({ pick: found[0] });
    hasJumped = true;
  };
  box.onkeydown = (event) => {
    if (!event.isComposing && ["Enter", "Escape"].includes(event.key)) box.blur();
  };
  box.placeholder = box.ariaLabel = `Find a ${SUBJECTS.noun}`;
  byId("release").onclick = release;
}

function release() {
  byId("search").value = "";
  fill(byId("search-result"));
  goTo({ pick: null });
}
