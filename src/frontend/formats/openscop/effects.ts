/**
 * What a body may do beyond its access relations. Clan lists the arguments of a call as reads and nothing of what the
 * callee does, so `fprintf(f, "%d", a[i])` and `scale(&a[i])` would look free to move.
 */
import { LP64 } from "../../../ir/types.js";
import { UNIVERSE } from "../../../polyhedral/set.js";
import { claimIdentifier, Unsupported, type Instances, type Relations, type Touch } from "../isl/relations.js";
import { signatureOf } from "../json/types.js";

const HARMLESS = /^(if|while|for|switch|sizeof|else|min|max|floord|ceild|[A-Z][A-Z\d]*_[A-Z\d_]*|MIN|MAX|ABS)$/;

function withoutLiterals(code: string): string {
  return code.replace(/"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/g, "0");
}

/** Names like `SCALAR_VAL` are taken for macros without effects, as long as the statement stores their result. */
function hasUnknownEffects({ body, touches }: Instances): boolean {
  if (touches.every(({ kind }) => kind === "read")) return true;
  const callees = withoutLiterals(body?.text ?? "").match(/\b[A-Za-z_]\w*(?=\s*\()/g) ?? [];
  return callees.some((callee) => !HARMLESS.test(callee) && !signatureOf(callee, LP64));
}

/** A callee can reach any variable. So it writes one more cell, which all statements read, and none can pass it. */
export function withUnknownEffects(relations: Relations): Relations {
  const arrays = new Set(relations.statements.flatMap(({ touches }) => touches.map(({ array }) => array)));
  const parameters = new Set(relations.parameters.map(({ name }) => name));
  const read: Touch = { array: claimIdentifier("effects", arrays), kind: "read", rank: 0, cells: UNIVERSE };
  const statements = relations.statements.map((statement) => {
    const { body, touches, iterators, name, span } = statement;
    const jump = /\b(?:break|continue|goto|return)\b/.exec(withoutLiterals(body?.text ?? ""));
    if (jump) throw new Unsupported(`the body of ${name} leaves its loops by ${jump[0]}`, span);
    const isFixed = ({ array }: Touch): boolean => parameters.has(array) || iterators.includes(array);
    const assigned = touches.find((touch) => touch.kind !== "read" && isFixed(touch));
    if (assigned) throw new Unsupported(`${name} writes ${assigned.array}, which its loops depend on`, span);
    const data = touches.filter((touch) => !isFixed(touch));
    if (!hasUnknownEffects(statement)) return { ...statement, touches: data };
    return { ...statement, touches: [...data, { ...read, kind: "may-write" as const }] };
  });
  if (!relations.statements.some(hasUnknownEffects)) return { ...relations, statements };
  return {
    ...relations,
    statements: statements.map((statement) => ({ ...statement, touches: [...statement.touches, read] })),
  };
}
