// json-profile-top.js FILE: self and total time by name, from a .cpuprofile or sampled speedscope.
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

if (file.nodes) {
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
