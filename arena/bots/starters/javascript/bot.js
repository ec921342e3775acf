// A UNO bot. Each line that it reads is a word, and then key=value pairs, such as:
//   decision table=1 phase=turn legal_actions=R5,W:R,W:Y,W:G,W:B,draw hand=R5,G2,W top=R9 ...
// It answers a `decision` with one action. `start`, `event` and `end` lines need no answer.
// Many tables are open at once, so keep any memory by table. Print all else to console.error.
const readline = require("node:readline");

function choose(decision) {
  const actions = decision.legal_actions.split(",");
  const hand = decision.hand.split(",");
  const plays = actions.filter((action) => /^[RYGBW]/.test(action));
  if (plays.length === 0) return actions[0]; // Draw, pass or accept.

  function merit(action) {
    const wild = action.startsWith("W");
    const color = wild ? action.at(-1) : action[0]; // A wild names its colour.
    const followers = hand.filter((card) => card[0] === color).length;
    return followers - (wild ? 20 : 0); // Save wilds for last.
  }

  return plays.reduce((best, action) => (merit(action) > merit(best) ? action : best));
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const [kind, ...pairs] = line.split(" ");
  if (kind === "decision") {
    console.log(choose(Object.fromEntries(pairs.map((pair) => pair.split("=")))));
  }
});
