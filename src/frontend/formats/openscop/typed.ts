/**
 * The extension `<loopwright>`, which holds what a JSON SCoP declares and OpenScop has no place for: types, layouts and
 * guards. With it, bodies are parsed and typed as those of a JSON SCoP are, and the access relations follow from them.
 */
import type { Scop } from "../../../ir/scop.js";
import type { DataModel } from "../../../ir/types.js";
import { coalesce, intersect, isEmpty, substituteSet, type IntegerSet } from "../../../polyhedral/set.js";
import { substitute } from "../../../polyhedral/affine.js";
import { missingBound, type Relations } from "../isl/relations.js";
import { placeOfText, readJsonIn } from "../json/place.js";
import { assembleScop, checkScopName, type StatementSource } from "../json/read.js";
import { DeclarationsSchema, VersionedSchema } from "../json/schema.js";
import { bodyOf } from "./read.js";
import type { Extension, ScopSyntax } from "./syntax.js";

export function declarationsOf({ extensions }: ScopSyntax): Extension | undefined {
  return extensions.find(({ tag }) => tag === "loopwright");
}

/** `names` holds those of the file's earlier SCoPs. Throws `InputError` and `TooComplex`. */
export function typedScop(syntax: ScopSyntax, relations: Relations, names: Set<string>, model: DataModel): Scop {
  const { document } = syntax;
  const { value, root } = readJsonIn(document, declarationsOf(syntax)!.content.span);
  root.check(VersionedSchema, value);
  const json = root.check(DeclarationsSchema, value);
  checkScopName(json.name, names, root.at("name"));
  const declared = (json.parameters ?? []).map((entry) => (typeof entry === "string" ? entry : entry.name));
  const missing = relations.parameters.find(({ text }) => !declared.includes(text));
  if (missing) root.at("parameters").fail(`${missing.text}, a parameter of the relations, is not declared`);
  const parameters = relations.parameters.map(({ name, text }) => [name, text] as const);

  const sources = relations.statements.flatMap((statement, position) => {
    const own = syntax.statements[position]!;
    const { iterators, code } = bodyOf(own, syntax) ?? own.count.fail("this statement has no body");
    const problem = missingBound(statement.domain, statement.iterators);
    if (problem) own.count.fail(problem);
    const written = new Map([...parameters, ...statement.iterators.map((name, at) => [name, iterators[at]!] as const)]);
    const nameOf = (name: string): string | undefined => written.get(name);
    const place = placeOfText(document, code.span);
    return statement.times.map(({ domain: part, values }): StatementSource => {
      const domain = statement.times.length > 1 ? coalesce(intersect(statement.domain, part)) : statement.domain;
      return {
        tuple: { name: statement.name, variables: iterators },
        domain: substituteSet(domain, nameOf),
        origin: place,
        body: { text: code.text, place },
        times: () => values.map((time) => substitute(time, nameOf)),
      };
    });
  });
  const context: IntegerSet = substituteSet(relations.context, (name) => new Map(parameters).get(name));
  if (isEmpty(context)) syntax.context.fail("no values of the parameters satisfy the context");
  return { ...assembleScop(json, () => ({ context, sources }), model, root), span: syntax.span };
}
