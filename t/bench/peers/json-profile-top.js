// json-profile-top.js FILE: self and total time by name, from a profile in JSON: V8's, the Firefox
// Profiler's, DHAT's, or a sampled speedscope file.
const file = JSON.parse(require("fs").readFileSync(process.argv[2], "utf8"));
/** @type {Map<string, {self: number, total: number, seen: number}>} */
const rows = new Map();
let stacks = 0;

/** @param {string[]} names leaf first @param {number} weight */
function add(names, weight) {
  stacks++;
  names.forEach((name, level) => {
    if (!rows.has(name)) rows.set(name, { self: 0, total: 0, seen: 0 });
    const row = rows.get(name);
    if (level === 0) row.self += weight;
    if (row.seen !== stacks) row.total += weight;
    row.seen = stacks;
  });
}

/** @param {number[]} leaves @param {(stack: number) => [string, number?]} step name and prefix */
function addChains(leaves, step) {
  const counts = new Map();
  for (const leaf of leaves) counts.set(leaf, (counts.get(leaf) ?? 0) + 1);
  for (const [leaf, count] of counts) {
    const names = [];
    for (let stack = leaf; stack !== null; ) [names[names.length], stack] = step(stack);
    add(names, count);
  }
}

if (file.head) {
  const visit = (/** @type {any} */ node, /** @type {string[]} */ callers) => {
    const names = [node.callFrame.functionName, ...callers];
    if (node.selfSize) add(names, node.selfSize);
    for (const child of node.children) visit(child, names);
  };
  visit(file.head, []);
} else if (file.pps) {
  for (const point of file.pps) add(point.fs.map((frame) => file.ftbl[frame]), point.gb);
} else if (file.shared?.stackTable) {
  const { stringArray, funcTable, frameTable, stackTable } = file.shared;
  addChains(file.threads.flatMap((thread) => thread.samples.stack), (stack) => [
    stringArray[funcTable.name[frameTable.func[stackTable.frame[stack]]]],
    stackTable.prefix[stack],
  ]);
} else if (file.threads) {
  for (const { samples, stackTable, frameTable, stringTable } of file.threads)
    addChains(samples.data.map((row) => row[0]), (stack) => {
      const [prefix, frame] = stackTable.data[stack];
      return [stringTable[frameTable.data[frame][0]], prefix];
    });
} else if (file.nodes) {
  const nodes = new Map(file.nodes.map((node) => [node.id, { ...node, time: 0 }]));
  for (const node of nodes.values()) for (const id of node.children ?? []) nodes.get(id).up = node;
  file.samples.forEach((id, i) => (nodes.get(id).time += file.timeDeltas[i + 1] ?? 0));
  for (const leaf of nodes.values()) {
    const names = [];
    for (let node = leaf; node; node = node.up) names.push(node.callFrame.functionName);
    add(names, leaf.time);
  }
} else {
  const names = file.shared.frames.map((frame) => frame.name);
  for (const { samples, weights } of file.profiles)
    samples.forEach((stack, i) => add(stack.map((frame) => names[frame]).reverse(), weights[i]));
}
for (const [name, row] of [...rows].sort((a, b) => b[1].self - a[1].self).slice(0, 20))
  console.log(row.self, row.total, name);
