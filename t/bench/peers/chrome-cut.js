// @ts-check
// chrome-cut.js FILE START LENGTH: a window of a B/E trace, in microseconds from its beginning,
// with the spans that cross an edge clipped.
const fs = require('fs');

/** @typedef {{ph: string, ts: number, pid: number, tid?: number}} TraceEvent */

const [path, offset, length] = process.argv.slice(2);
/** @type {TraceEvent[]} */
const events = JSON.parse(fs.readFileSync(path, 'utf8')).traceEvents;
const start = events.reduce((t, e) => (e.ph === 'M' ? t : Math.min(t, e.ts)), Infinity) + +offset;
const end = start + +length;

/** @type {Map<string, {open: TraceEvent[], inside: boolean}>} */
const threads = new Map();
/** @type {TraceEvent[]} */
const kept = [];
for (const event of events) {
  if (event.ph === 'M') kept.push(event);
  if (event.ph === 'M' || event.ts >= end) continue;
  const key = `${event.pid}/${event.tid}`;
  const thread = threads.get(key) ?? { open: [], inside: false };
  threads.set(key, thread);
  if (event.ts >= start) {
    if (!thread.inside) kept.push(...thread.open.map((e) => ({ ...e, ts: start })));
    thread.inside = true;
    kept.push(event);
  }
  if (event.ph === 'B') thread.open.push(event);
  else if (event.ph === 'E') thread.open.pop();
}
for (const { open, inside } of threads.values()) {
  if (!inside) kept.push(...open.map((e) => ({ ...e, ts: start })));
  kept.push(...open.reverse().map((e) => ({ ...e, ph: 'E', ts: end })));
}
fs.writeFileSync(1, JSON.stringify({ traceEvents: kept }));
