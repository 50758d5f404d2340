import { expect, test } from "vitest";
import { Disqualified, runContest, type Candidate, type ContestEvent } from "../../../src/toolchain/tune/contest.js";

/** Each candidate has its timings in order, and the last repeats. The clock is simulated: a build takes 1 s. */
async function contest(times: Record<string, number[]>, { deadline = 1000, wrong = "", wrongAtEdges = "" } = {}) {
  let clock = 0;
  const named = (label: string): Candidate => ({ winner: "model", label });
  const others = Object.keys(times).filter((label) => label !== "source" && label !== "model");
  const field = {
    source: named("source"),
    model: times.model && named("model"),
    next: () => Promise.resolve(others.length > 0 ? named(others.shift()!) : undefined),
    record() {},
  };
  const refusal = () => Promise.reject(new Disqualified("a[0] differs", true));
  const judge = {
    now: () => clock,
    admit({ label }: Candidate) {
      clock += 1;
      const list = times[label]!;
      const time = () => {
        const seconds = list.length > 1 ? list.shift()! : list[0]!;
        clock += seconds;
        return Number.isNaN(seconds) ? refusal() : Promise.resolve(seconds);
      };
      return label === wrong ? refusal() : Promise.resolve(time);
    },
    confirm: ({ label }: Candidate) => (label === wrongAtEdges ? refusal() : Promise.resolve()),
  };
  const events: ContestEvent[] = [];
  const standing = await runContest(field, judge, deadline, (event) => events.push(event));
  return { ...standing, label: standing.winner.label, out: events.filter(({ kind }) => kind === "out"), clock };
}

test("the fastest candidate wins", async () => {
  const standing = await contest({ source: [4], model: [2], a: [1], b: [3] });
  expect(standing).toMatchObject({ label: "a", winnerSeconds: 1, sourceSeconds: 4, modelSeconds: 2, timed: 4 });
});

test("one lucky timing does not win", async () => {
  expect((await contest({ source: [4], model: [2], lucky: [0.9, 1.3], steady: [1.1] })).label).toBe("steady");
});

test("one disturbed timing in the final does not lose", async () => {
  expect((await contest({ source: [4], a: [1, 9, 1], b: [1.2] })).label).toBe("a");
});

test("one disturbed heat does not oust the cost model's choice", async () => {
  expect((await contest({ source: [4], model: [9, 1], a: [2] })).label).toBe("model");
});

test("a narrow lead does not displace what optimize does anyway", async () => {
  expect((await contest({ source: [4], model: [1], a: [0.99] })).label).toBe("model");
  expect((await contest({ source: [1], a: [0.99] })).label).toBe("source");
});

test("the source can beat the cost model", async () => {
  expect((await contest({ source: [1], model: [2], a: [3] })).label).toBe("source");
});

test.each([{ wrong: "a" }, { wrongAtEdges: "a" }])(
  "a wrong candidate is reported and cannot win: %o",
  async (fault) => {
    const { label, out } = await contest({ source: [9], model: [5], a: [1], b: [3] }, fault);
    expect(label).toBe("b");
    expect(out).toEqual([{ kind: "out", label: "a", cause: "a[0] differs", isWrong: true }]);
  },
);

test("a candidate that fails in the final is out", async () => {
  expect((await contest({ source: [9], a: [1, NaN], b: [1.2] })).label).toBe("b");
});

test("the search and the final end before the deadline", async () => {
  const many = Object.fromEntries(Array.from({ length: 100 }, (_, at) => [`c${at}`, [0.5]]));
  const { clock, timed } = await contest({ source: [1], model: [0.5], ...many }, { deadline: 40 });
  expect(clock).toBeLessThanOrEqual(40);
  expect(timed).toBeGreaterThan(15);
});

test("without any time, the source and the cost model's choice are still compared", async () => {
  expect(await contest({ source: [4], model: [2], a: [1] }, { deadline: 0 })).toMatchObject({
    label: "model",
    timed: 2,
  });
});
