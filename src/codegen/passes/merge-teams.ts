/**
 * Parallel region expansion: a team moves out of the serial loops around it, so that each of their iterations costs a
 * barrier and no fork. All threads run those loops, and one runs the serial code in them.
 *
 *     for (t …) {                       team {
 *       team { shared for (i …) … }       for (t …) {
 *       serial;                     =>      shared for (i …) …   barrier
 *     }                                     single { serial; }   barrier
 *                                       } }
 */
import { binary, expressionKey } from "../../ir/expression.js";
import { descendantsOf, mapBodies, type Node, type Team } from "../../ir/loop-ast.js";
import { flatten } from "../../ir/nodes.js";

function teamsIn(nodes: readonly Node[]): Team[] {
  return descendantsOf(nodes).filter((node) => node.kind === "team");
}

/** Whether all threads can run the control flow around the teams: it declares no data that they must share. */
function isReplicable(nodes: readonly Node[]): boolean {
  return flatten(nodes).every((node) => {
    if (node.kind === "declare" || node.kind === "buffer") return false;
    if (node.kind === "team" || teamsIn([node]).length === 0) return true;
    return node.kind === "loop"
      ? isReplicable(node.body)
      : node.kind === "if" && isReplicable(node.whenTrue) && isReplicable(node.whenFalse);
  });
}

function insideOneTeam(nodes: readonly Node[]): Node[] {
  const result: Node[] = [];
  let serial: Node[] = [];
  const endSerial = (): void => {
    if (serial.length > 0) result.push({ kind: "single", body: serial }, { kind: "barrier" });
    serial = [];
  };
  for (const node of nodes) {
    if (node.kind !== "let" && teamsIn([node]).length === 0) {
      serial.push(node);
      continue;
    }
    endSerial();
    if (node.kind === "team") result.push(...node.body, { kind: "barrier" });
    else result.push(mapBodies(node, insideOneTeam));
  }
  endSerial();
  return result;
}

export function mergeTeams(nodes: readonly Node[]): Node[] {
  return nodes.map((node) => {
    const teams = node.kind === "team" ? [] : teamsIn([node]);
    if (teams.length === 0) return node;
    if (node.kind !== "loop" || !isReplicable(node.body)) return mapBodies(node, mergeTeams);
    const conditions = teams.map((team) => team.when);
    const distinct = [...new Map(conditions.map((when) => [when && expressionKey(when), when])).values()];
    const when = distinct.reduce((a, b) => a && b && binary("||", a, b));
    return { kind: "team", when, body: insideOneTeam([node]) };
  });
}
