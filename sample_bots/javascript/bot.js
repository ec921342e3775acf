// A UNO bot written from referee.proto alone. It sheds its longest colour, and saves wilds.
"use strict";

const grpc = require("@grpc/grpc-js");
const protoLoader = require("@grpc/proto-loader");

const FLUSH_MILLISECONDS = 5;

function choose(decision) {
  const held = (color) => decision.hand.filter((card) => card[0] === color).length;
  function merit(action) {
    if (action.startsWith("W")) return 1 + held(action.at(-1)) / 100;
    if (/^[RYGB]/.test(action)) return 2 + held(action[0]) + ("SRD".includes(action[1]) ? 2 : 0);
    if (action.startsWith("color:")) return held(action.at(-1));
    return action === "catch" ? 1 : 0;
  }
  return decision.legalActions.reduce((best, next) => (merit(next) > merit(best) ? next : best));
}

function answer(decision) {
  const started = performance.now();
  let outcome;
  try {
    outcome = { action: choose(decision) };
  } catch (error) {
    outcome = { error: String(error.stack) };
  }
  const thinkingUs = Math.round(1000 * (performance.now() - started));
  return { id: decision.id, ...outcome, callUno: true, thinkingUs };
}

const definition = protoLoader.loadSync(`${__dirname}/referee.proto`, {
  longs: Number,
  arrays: true,
});
const { RefereeService } = grpc.loadPackageDefinition(definition).uno_arena.v1;
const referee = new RefereeService(process.env.ARENA_ADDRESS, grpc.credentials.createInsecure());
const stream = referee.play();
const send = (request) => new Promise((written) => stream.write(request, written));

async function play() {
  await send({ hello: { token: process.env.ARENA_TOKEN, protocolVersion: 1 } });
  for await (const response of stream) {
    if (response.goodbye) process.exit(0);
    if (response.welcome) await send({ ready: {} });
    // An answer that is held back is still on the clock, so send them every few milliseconds.
    const waiting = response.batch?.decisions ?? [];
    while (waiting.length) {
      const answers = [];
      const due = performance.now() + FLUSH_MILLISECONDS;
      while (waiting.length && performance.now() < due) answers.push(answer(waiting.shift()));
      await send({ answers: { answers } });
    }
  }
  throw new Error("the referee hung up");
}

play().catch((error) => {
  console.error(error.details ?? error);
  process.exit(1);
});
