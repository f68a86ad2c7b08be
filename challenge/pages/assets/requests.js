// The run's requests: what each asked for, by when, and what was left undone.
"use strict";

const SHOWN_REQUESTS = 6;

/** `place` is where the request links to, `fate` makes its badge, and `wanting` are those of its `subjects` not done. */
function requestEntry({
  id,
  place,
  fate,
  points,
  deadline_utc,
  isCompleted,
  doneCount,
  neededCount,
  subjects,
  wanting,
}) {
  const progress = `${doneCount} of ${counted(subjects.length, SUBJECTS.noun)} done, ${neededCount} needed`;
  const listed = (title, some) => some.length > 0 && note(`${title}: `, joined(some.map(subjectLink)));
  return [
    html("span", { class: "number" }, signed(points, 0)),
    [link(place, id), " ", badge(...fate)],
    note(`${progress} by ${momentText(deadline_utc)}.`),
    !isCompleted && [
      listed("Not done", wanting),
      listed(
        "Done",
        subjects.filter((each) => !wanting.includes(each)),
      ),
    ],
  ];
}

/** Those that were not completed come first. */
function showRequestList(requests, emptyText) {
  const completed = requests.filter((request) => request.isCompleted);
  const ordered = [...requests.filter((request) => !request.isCompleted), ...completed];
  fill(byId("request-count"), requests.length > 0 && `${completed.length} of ${requests.length} completed`);
  fill(byId("requests"), requests.length ? growing("entries", ordered, requestEntry, SHOWN_REQUESTS) : note(emptyText));
}
