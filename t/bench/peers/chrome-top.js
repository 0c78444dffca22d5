// @ts-check
// chrome-top.js FILE: the twenty names with the most self time in a trace of B, E and X events.
const fs = require('fs');

/** @typedef {{ph: string, name: string, ts: number, dur: number, pid: number, tid?: number}} TraceEvent */
/** @typedef {{open: TraceEvent[], complete: TraceEvent[]}} Thread */

/** @type {TraceEvent[]} */
const events = JSON.parse(fs.readFileSync(process.argv[2], 'utf8')).traceEvents;
/** @type {Map<string, {time: number}>} */
const selfTimes = new Map();
/** @type {Map<number, Map<number | undefined, Thread>>} */
const processes = new Map();

/** @type {(name: string, time: number) => void} */
function charge(name, time) {
  const entry = selfTimes.get(name);
  if (entry) entry.time += time;
  else selfTimes.set(name, { time });
}

/** @type {(span: TraceEvent, length: number, around: TraceEvent[]) => void} */
function book(span, length, around) {
  charge(span.name, length);
  if (around.length) charge(around[around.length - 1].name, -length);
}

for (const event of events) {
  let threads = processes.get(event.pid);
  if (!threads) processes.set(event.pid, (threads = new Map()));
  let thread = threads.get(event.tid);
  if (!thread) threads.set(event.tid, (thread = { open: [], complete: [] }));
  if (event.ph === 'B') thread.open.push(event);
  else if (event.ph === 'X') thread.complete.push(event);
  else if (event.ph === 'E') {
    const begin = thread.open.pop();
    if (begin) book(begin, event.ts - begin.ts, thread.open);
  }
}
for (const threads of processes.values()) {
  for (const { complete } of threads.values()) {
    /** @type {TraceEvent[]} */
    const around = [];
    for (const span of complete.reverse().sort((a, b) => a.ts - b.ts || b.dur - a.dur)) {
      for (let top; (top = around.at(-1)) && top.ts + top.dur <= span.ts; ) around.pop();
      book(span, span.dur, around);
      around.push(span);
    }
  }
}
const ranked = [...selfTimes].sort((a, b) => b[1].time - a[1].time);
for (const [name, { time }] of ranked.slice(0, 20)) console.log(Math.round(time), name);
