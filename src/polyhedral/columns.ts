/** Numbers the atoms of one problem, and translates between constraints and rows. */
import { type Affine, type Atom, atomKey, type Constraint, type Term } from "./affine.js";
import { spend } from "./budget.js";
import { addForms, addRow, checked, makeRow, type Row } from "./row.js";

export class Columns {
  readonly atoms: Atom[] = [];
  /** For the column `q` of each `floor(e / d)`, the row `0 <= e - d q < d`. */
  readonly definitions: Row[] = [];
  private readonly variables = new Map<string, number>();
  private floors: Map<string, number> | undefined = undefined;

  columnOf(atom: Atom): number {
    if (typeof atom === "string") {
      let column = this.variables.get(atom);
      if (column === undefined) this.variables.set(atom, (column = this.atoms.push(atom) - 1));
      return column;
    }
    const key = atomKey(atom);
    let column = (this.floors ??= new Map<string, number>()).get(key);
    if (column === undefined) {
      const { numerator, denominator } = atom;
      const form = this.formOf(numerator);
      column = this.atoms.length;
      const remainder = addForms(form, 1, [column, 1], -denominator);
      this.definitions.push(makeRow(remainder, 0 - numerator.constant, checked(denominator - 1 - numerator.constant)));
      this.atoms.push(atom);
      this.floors.set(key, column);
    }
    return column;
  }

  /** The expression without its constant. */
  formOf(value: Affine): number[] {
    const terms = value.terms;
    const form = new Array<number>(2 * terms.length);
    for (let index = 0; index < terms.length; index++) {
      const term = terms[index]!;
      const column = this.columnOf(term.atom);
      let at = 2 * index;
      for (; at > 0 && form[at - 2]! > column; at -= 2) {
        form[at] = form[at - 2]!;
        form[at + 1] = form[at - 1]!;
      }
      form[at] = column;
      form[at + 1] = term.coefficient;
    }
    return form;
  }

  rowOf({ kind, expression }: Constraint): Row {
    const low = 0 - expression.constant;
    return makeRow(this.formOf(expression), low, kind === "zero" ? low : Infinity);
  }

  /** The merged rows, without the floors' definitions; undefined if two of them contradict each other. */
  rowsOf(constraints: readonly Constraint[]): Row[] | undefined {
    spend(10 + constraints.length * (2 + (constraints.length >> 6)));
    const rows: Row[] = [];
    for (let at = 0; at < constraints.length; at++) if (!addRow(rows, this.rowOf(constraints[at]!))) return undefined;
    return rows;
  }

  constraintsOf({ form, low, high }: Row): Constraint[] {
    const terms: Term[] = [];
    for (let at = 0; at < form.length; at += 2)
      terms.push({ atom: this.atoms[form[at]!]!, coefficient: form[at + 1]! });
    terms.sort((a, b) => (atomKey(a.atom) < atomKey(b.atom) ? -1 : 1));
    if (low === high) return [{ kind: "zero", expression: { terms, constant: 0 - low } }];
    const constraints: Constraint[] = [];
    if (low > -Infinity) constraints.push({ kind: "nonnegative", expression: { terms, constant: 0 - low } });
    if (high < Infinity) {
      const negated = terms.map(({ atom, coefficient }) => ({ atom, coefficient: -coefficient }));
      constraints.push({ kind: "nonnegative", expression: { terms: negated, constant: high + 0 } });
    }
    return constraints;
  }
}
