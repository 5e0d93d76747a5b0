// Ties the parts to the current step, and the step and the view to the keyboard and the pointer.
import {
    coordinate,
    coordinateAt,
    describePoint,
    drawChart,
    extent,
    layOut,
    namedLanes,
    setView,
    shownLanes,
    stepUnder,
    swatch,
    view,
} from "./chart.js";
import { drawGraph, nodesAt } from "./graph.js";
import { element, hasFailed, LAST, lanes, run, search, shapes, stepAt, stops } from "./run.js";
import { drawSource } from "./source.js";
import { hasTimes, headline, PHASE_NAMES, sentenceFor } from "./words.js";

const STEPS_AT_A_GLANCE = 18;
const LONG_RUN = 5000;
const LEGEND = [
    ["Holds up a collection:", "unsafe", "untagged"],
    ["Does not:", "safe", "asleep", "parked", "outside"],
    ["Collector:", "stopping", "collecting"],
];

const part = (id) => document.getElementById(id);
const chart = part("chart");
const number = (count) => count.toLocaleString("en");
let current = LAST;

function marksAt(nodes) {
    const step = stepAt(current);
    const threads = nodes.map(({ place, name, inCycle, isCulprit, id }) => ({
        place,
        text: name,
        isCurrent: step ? id === step.lane : inCycle || isCulprit,
    }));
    const { advice, hazards } = step ? { advice: [], hazards: [] } : run.report;
    const notes = hazards.flatMap((hazard) =>
        hazard.notes.map(({ place }) => ({ place, text: hazard.cause, isCurrent: true })),
    );
    return [
        ...advice.map((place) => ({ place, text: "add gc_safe=true", className: "advice" })),
        ...threads.filter((mark) => mark.isCurrent),
        ...notes.filter((note, at) => note.place?.line !== notes[at - 1]?.place?.line),
        ...threads.filter((mark) => !mark.isCurrent),
    ];
}

function goTo(index) {
    current = Math.max(0, Math.min(LAST, index ?? current));
    const [at, size] = [coordinate(current), view.to - view.from];
    if (at < view.from || at + (view.byTime ? 0 : 1) > view.to)
        setView(at - size / 2, at + size / 2);
    part("position").value = current;
    part("count").textContent = `${number(current + 1)} of ${number(LAST + 1)}`;
    part("sentence").textContent = sentenceFor(current);
    for (const id of ["first", "previous"]) part(id).ariaDisabled = current === 0;
    for (const id of ["next", "last"]) part(id).ariaDisabled = current === LAST;
    const nodes = nodesAt(current);
    drawChart(current);
    drawGraph(nodes);
    drawSource(marksAt(nodes));
}

function show(from, to) {
    setView(from, to);
    drawChart(current);
}

function zoom(factor, about = Math.max(view.from, Math.min(view.to, coordinate(current)))) {
    show(about - (about - view.from) / factor, about + (view.to - about) / factor);
}

const pan = (distance) => show(view.from + distance, view.to + distance);

function setScale(byTime) {
    const [from, to] = [stepUnder(view.from), stepUnder(view.to)];
    view.byTime = byTime && hasTimes;
    part("scale").textContent = view.byTime ? "Space by step" : "Space by time";
    show(from && coordinate(from), to === LAST ? extent() : coordinate(to + 1));
}

function redraw() {
    layOut();
    const used = new Set(shapes.map((shape) => shape.phase));
    const entry = (phase) => element("span", {}, swatch(phase), PHASE_NAMES[phase]);
    const groups = LEGEND.map(([title, ...phases]) => [title, phases.filter((p) => used.has(p))])
        .filter(([, phases]) => phases.length)
        .map(([title, phases]) =>
            element("div", {}, element("b", {}, title), ...phases.map(entry)),
        );
    const mark = (name) => element("span", {}, element("i", { className: `swatch ${name}` }), name);
    if (lanes.some((lane) => lane.lockRows.length))
        groups.push(element("div", {}, element("b", {}, "Locks:"), mark("held"), mark("awaited")));
    part("legend").replaceChildren(...groups);
    goTo(current);
}

function setDark(isDark) {
    document.documentElement.classList.toggle("dark", isDark);
    redraw();
}

function listenToControls() {
    const buttons = {
        first: ["Home", () => goTo(0)],
        previous: ["ArrowLeft", () => goTo(current - 1)],
        next: ["ArrowRight", () => goTo(current + 1)],
        last: ["End", () => goTo(LAST)],
        "zoom-in": ["+", () => zoom(2)],
        "zoom-out": ["-", () => zoom(1 / 2)],
        fit: ["0", () => show(0, extent())],
        scale: ["t", () => setScale(!view.byTime)],
    };
    const keys = {
        ...Object.fromEntries(Object.values(buttons)),
        "=": () => zoom(2),
        T: () => setScale(!view.byTime),
        "[": () => goTo(stops[search(stops, current - 1)]),
        "]": () => goTo(stops[search(stops, current) + 1]),
        ShiftArrowLeft: () => pan((view.from - view.to) / 4),
        ShiftArrowRight: () => pan((view.to - view.from) / 4),
    };
    for (const [id, [, action]] of Object.entries(buttons)) part(id).onclick = action;
    part("theme").onclick = () => setDark(!document.documentElement.classList.contains("dark"));
    part("position").oninput = (event) => goTo(Number(event.target.value));
    // A panel of text that has the focus scrolls with the same keys.
    document.onkeydown = (event) => {
        const action = (event.shiftKey && keys[`Shift${event.key}`]) || keys[event.key];
        if (!action || event.metaKey || event.ctrlKey !== event.altKey) return;
        if (event.target.matches("pre")) return;
        event.preventDefault();
        action();
    };
}

function hover(event) {
    const tooltip = part("tooltip");
    const text = event.buttons ? undefined : describePoint(event.offsetX, event.offsetY);
    tooltip.hidden = !text;
    tooltip.textContent = text;
    const x = Math.min(event.offsetX + 12, chart.clientWidth - tooltip.offsetWidth);
    tooltip.style.inset = `${event.offsetY + 18}px auto auto ${Math.max(0, x)}px`;
}

function listenToPointers() {
    const pressed = new Map();
    let travel = 0;
    chart.onpointerdown = (event) => {
        travel = pressed.size ? Number.POSITIVE_INFINITY : 0;
        pressed.set(event.pointerId, event.offsetX);
        chart.setPointerCapture(event.pointerId);
    };
    chart.onpointermove = (event) => {
        hover(event);
        if (!pressed.has(event.pointerId)) return;
        const [from, to] = [pressed.get(event.pointerId), event.offsetX];
        const other = [...pressed].find(([id]) => id !== event.pointerId)?.[1];
        pressed.set(event.pointerId, to);
        travel += Math.abs(to - from);
        if (other === undefined) pan(coordinateAt(from) - coordinateAt(to));
        else zoom((Math.abs(to - other) + 20) / (Math.abs(from - other) + 20), coordinateAt(other));
    };
    chart.onpointerup = (event) => {
        pressed.delete(event.pointerId);
        if (travel < 4) goTo(stepUnder(coordinateAt(event.offsetX)));
    };
    chart.onpointercancel = (event) => pressed.delete(event.pointerId);
    chart.onpointerleave = () => {
        part("tooltip").hidden = true;
    };
    chart.onwheel = (event) => {
        if (event.ctrlKey) zoom(2 ** (-event.deltaY / 150), coordinateAt(event.offsetX));
        else if (Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return;
        else pan(coordinateAt(event.deltaX) - coordinateAt(0));
        event.preventDefault();
    };
}

function fillInText() {
    const { verdict } = run.report;
    const notes = [
        run.dropped > 0 &&
            `The run had ${number(run.recorded)} events, and the oldest ${number(run.dropped)} were dropped. A lane is blank before its first event that was kept. The statistics cover the whole run.`,
        shownLanes.length < namedLanes.length &&
            `Of ${number(namedLanes.length)} threads, the ${shownLanes.length} that matter most have a lane. A trace has them all.`,
        !hasTimes && "A search runs one thread at a time, so this shows order and not time.",
        !hasTimes && verdict === "ok" && "It is the schedule with no disturbance.",
        run.watched &&
            "Julia's threads are seen only when they lock, wait or collect. A lane is blank in between.",
    ];
    document.title = `${verdict}: ${run.script ?? "Stillpoint"}`;
    part("verdict").textContent = part("verdict").className = verdict;
    part("headline").textContent = headline;
    part("script").textContent = run.script;
    part("notes").textContent = notes.filter(Boolean).join(" ");
    part("position").max = LAST;
    part("scale").hidden = !hasTimes;
    for (const id of ["timeline", "stepper"]) part(id).hidden = LAST === 0;
    for (const id of ["diagnosis", "output", "statistics"]) {
        part(id).textContent = run[id];
        part(id).parentNode.hidden = !run[id];
    }
}

// A failure opens on the steps that led to it, and any other run is shown whole.
function start() {
    fillInText();
    listenToControls();
    listenToPointers();
    const glance = Math.min(STEPS_AT_A_GLANCE, chart.clientWidth / 30);
    setView(hasFailed ? LAST - glance : 0, extent());
    setScale(!hasFailed && LAST > LONG_RUN);
    const preference = matchMedia("(prefers-color-scheme: dark)");
    preference.onchange = () => setDark(preference.matches);
    setDark(preference.matches);
    window.onresize = redraw;
    document.body.dataset.ready = true;
}

start();
