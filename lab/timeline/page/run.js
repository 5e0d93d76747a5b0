// The run's data, indexed so that any question about one step is quick, however long the run.
//
// Steps count from 0. One more, numbered `LAST`, stands for the end of the run and its verdict.

const data = JSON.parse(document.getElementById("data").textContent);

export const run = data.run;
export const LAST = data.steps.length / 3;
export const times = new Float64Array(LAST + 1);
export const stops = [];
export const hasFailed = ["deadlock", "assertion", "timeout"].includes(run.report.verdict);

const MOST_CALL_ROWS = 4;
const MOST_LOCK_ROWS = 3;
const NESTED = ["call", "callback", "finalizer"];

export const shapes = data.shapes.map(
    ([kind, phase, lane, who, place, call, detail, subject, timed]) => ({
        kind: run.kinds[kind],
        phase: run.phases[phase],
        lane,
        who,
        place: run.places[place - 1],
        call: run.places[call - 1]?.call,
        detail,
        what: run.details[detail],
        subject,
        timed: timed === 1,
    }),
);

export const stepAt = (index) => shapes[data.steps[3 * index]];
export const endOf = (index) => index + data.steps[3 * index + 2];

// Each row lists steps whose spans do not overlap.
export const lanes = run.lanes.map((name, number) => ({
    name,
    number,
    phase: "",
    steps: [],
    changes: [],
    holds: [],
    callRows: [],
    lockRows: [],
}));

const lockNames = new Map();
const lockCounts = new Map();

// Locks are numbered in the order of their first use, since nobody remembers an address.
export function lockName(kind, address) {
    const key = Number(address);
    if (!lockNames.has(key)) {
        lockCounts.set(kind, (lockCounts.get(kind) ?? 0) + 1);
        lockNames.set(key, `${kind} ${lockCounts.get(kind)}`);
    }
    return lockNames.get(key);
}

// The other waits are for a thread, or for something in the runtime, and their subject is a lane.
export const isOnLock = (step) =>
    step.what !== "thread" && step.detail <= run.details.indexOf("condition");
export const isShared = (step) => step.detail === run.details.indexOf("rwlock");
export const holdsUpWorld = (phase) => phase === "unsafe" || phase === "untagged";

function addToRows(rows, most, index) {
    const row = rows.find((taken) => endOf(taken[taken.length - 1]) <= index);
    if (row) row.push(index);
    else if (rows.length < most) rows.push([index]);
}

for (const shape of shapes) {
    const names = shape.kind === "hold" || (shape.kind === "wait" && isOnLock(shape));
    if (names) lockName(shape.what, shape.subject);
    shape.isNested = NESTED.includes(shape.kind);
    shape.isInLockRow = names || (shape.kind === "wait" && shape.what === "thread");
}
for (let index = 0; index < LAST; index++) {
    const step = stepAt(index);
    const lane = lanes[step.lane];
    times[index] = (index ? times[index - 1] : 0) + data.steps[3 * index + 1];
    if (lane.phase !== step.phase || step.phase === "asleep") lane.changes.push(index);
    lane.phase = step.phase;
    lane.steps.push(index);
    if (step.kind === "stop") stops.push(index);
    if (step.kind === "hold") lane.holds.push(index);
    if (step.isNested) addToRows(lane.callRows, MOST_CALL_ROWS, index);
    if (step.isInLockRow) addToRows(lane.lockRows, MOST_LOCK_ROWS, index);
}
times[LAST] = run.end_ns;
// The clock starts where the picture does.
if (run.dropped) for (let index = LAST; index >= 0; index--) times[index] -= times[0];

// The position in a sorted list of its last item that is at most `value`, or -1.
export function search(list, value) {
    let [low, high] = [0, list.length];
    while (low < high) {
        const middle = (low + high) >> 1;
        if (list[middle] <= value) low = middle + 1;
        else high = middle;
    }
    return low - 1;
}

export const latestOn = (lane, index) => stepAt(lane.steps[search(lane.steps, index)]);

export const holdsOn = (lane, index) =>
    lane.holds
        .filter((hold) => hold <= index && endOf(hold) > Math.min(index, LAST - 1))
        .map(stepAt);

// The step that asked for the stop which is under way, if one is.
export function stopAt(index) {
    const stop = stops[search(stops, index)];
    return stop !== undefined && endOf(stop) > Math.min(index, LAST - 1) ? stop : undefined;
}

export const lateAt = (index) =>
    lanes.map((lane) => latestOn(lane, index)).filter((step) => holdsUpWorld(step?.phase));

export function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
}
