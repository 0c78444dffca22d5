// `steady` holds the most, but only `leak` grows with the number of rounds.
const kept = [];

function steady() {
  for (let i = 0; i < 400; i++) kept.push(new Array(8192).fill(i));
}

function leak() {
  for (let i = 0; i < 20; i++) kept.push(new Array(8192).fill(i));
}

steady();
for (let round = 0; round < Number(process.argv[2]); round++) leak();
globalThis.kept = kept;
