/** A C file after preprocessing, name resolution and typing. Typedefs are resolved, and every conversion is a node. */
import type { Transformation } from "../../../ir/directive.js";
import type { ArithmeticOperator, BinaryOperator } from "../../../ir/expression.js";
import type { SourceModel } from "../../../ir/region.js";
import type { Span } from "../../../ir/source.js";
import type { DataModel, ScalarType } from "../../../ir/types.js";

export interface Qualifiers {
  readonly const?: boolean;
  readonly volatile?: boolean;
  readonly restrict?: boolean;
  readonly atomic?: boolean;
}

export type CType = Qualifiers &
  (
    | { readonly kind: "void" }
    /** `guessed` is `enum`, or the typedef of the C library, that we take for the usual type. */
    | { readonly kind: "arithmetic"; readonly scalar: ScalarType; readonly guessed?: string }
    | { readonly kind: "pointer"; readonly target: CType }
    /** Qualifiers are on the element. A length that is no constant was evaluated where the type was declared. */
    | { readonly kind: "array"; readonly element: CType; readonly length?: CExpression }
    | { readonly kind: "record"; readonly record: CRecord }
    /** `parameters` is absent without a prototype. */
    | { readonly kind: "function"; readonly result: CType; readonly parameters?: readonly CType[] }
    /** `scalar` is the type of each part. An operator may have one operand that is real. */
    | { readonly kind: "complex"; readonly scalar: ScalarType }
    /** Vector types, names from unread headers, and the like. */
    | { readonly kind: "unknown"; readonly cause: string }
  );

/** A struct or union. Compare by identity. */
export interface CRecord {
  readonly union: boolean;
  readonly tag?: string;
  /** Absent while incomplete. The members of anonymous members are listed in their place. */
  readonly fields?: readonly CField[];
}

export interface CField {
  readonly name: string;
  /** A bit-field has an `unknown` type. */
  readonly type: CType;
  /** It shares bytes with another field: it lies in a union, named or not. */
  readonly overlaps: boolean;
}

/** A variable or function. Compare by identity: all declarations of one object give one symbol. */
export interface CSymbol {
  /** Unique in the unit. */
  readonly id: number;
  readonly name: string;
  /** An array parameter has its pointer type. */
  readonly type: CType;
  /** The outermost length that an array parameter was declared with. It is a hint, and is never rechecked. */
  readonly declaredLength?: CExpression;
  /** `static` is a static local; `global` is anything at file scope or `extern`, and any undeclared name. */
  readonly storage: "parameter" | "automatic" | "static" | "global";
  readonly register: boolean;
  /** Each thread has its own: `_Thread_local`, `__thread` or `#pragma omp threadprivate`. */
  readonly threadLocal: boolean;
  /**
   * `&` is applied to it or a part of it, it holds an array that decays other than to be subscripted, or opaque code
   * mentions it, anywhere in its function, or may be under other flags. Always true for a global.
   */
  readonly addressTaken: boolean;
  /**
   * Its function mentions the name where the tree does not show it: in a skipped branch, or in a macro that other
   * flags would expand otherwise. Its value must then count as used after any region.
   */
  readonly hiddenUses: boolean;
  readonly span: Span;
}

/** An lvalue used as an operand is read; there is no node for that. Parentheses leave no node. */
export type CExpression = { readonly type: CType; readonly span: Span } & (
  | /** Also character constants. `text` is a C constant of that type. */
    { readonly kind: "integer"; readonly value: bigint; readonly text: string }
  | { readonly kind: "float"; readonly value: number; readonly text: string }
  /**
   * An integer constant that other flags may change: a macro, an enumerator, or a `sizeof` of an aggregate. `name` is
   * C text that can be printed as an operand where the node stands, and `value` is what it gives today.
   */
  | {
      readonly kind: "constant";
      readonly name: string;
      readonly value: bigint;
      /** False where the file fixes the value under all flags, so that relying on it needs no check. */
      readonly flexible: boolean;
    }
  | { readonly kind: "string" }
  | { readonly kind: "variable"; readonly symbol: CSymbol }
  /** `base` has pointer type, also where the source says `i[a]`. `index` keeps its own integer type. */
  | { readonly kind: "subscript"; readonly base: CExpression; readonly index: CExpression }
  /** `p->x` is the member of a `dereference`. */
  | { readonly kind: "member"; readonly base: CExpression; readonly field: CField }
  | { readonly kind: "dereference"; readonly operand: CExpression }
  | { readonly kind: "address"; readonly operand: CExpression }
  /** An array becomes a pointer to its first element, or a function a pointer to it. */
  | { readonly kind: "decay"; readonly operand: CExpression }
  /** A cast or an implicit conversion; pointers and `void` too. A cast to the operand's arithmetic type is dropped. */
  | { readonly kind: "convert"; readonly operand: CExpression; readonly implicit: boolean }
  /** The operand of `-` and `~` is promoted; that of `!` is any scalar. Unary `+` leaves only its promotion. */
  | { readonly kind: "unary"; readonly operator: "-" | "~" | "!"; readonly operand: CExpression }
  /**
   * Arithmetic operands have one type, except that those of a shift are promoted apart and those of `&&` and `||`
   * are any scalars. In `pointer ± integer` the pointer is on the left and the integer keeps its type.
   */
  | {
      readonly kind: "binary";
      readonly operator: BinaryOperator;
      readonly left: CExpression;
      readonly right: CExpression;
    }
  | {
      readonly kind: "conditional";
      readonly condition: CExpression;
      readonly whenTrue: CExpression;
      readonly whenFalse: CExpression;
    }
  /** `value` has the target's type. `hasFlexibleCall` is as in a `Declarator`, and is set only for pointers. */
  | {
      readonly kind: "assign";
      readonly target: CExpression;
      readonly value: CExpression;
      readonly hasFlexibleCall?: boolean;
    }
  /**
   * `target op= value`, `++` and `--`: the target is converted to `computation`, combined with `value` and converted
   * back. `value` has the type `computation`, except in a shift and where the target is a pointer.
   */
  | {
      readonly kind: "update";
      readonly operator: ArithmeticOperator;
      readonly target: CExpression;
      readonly value: CExpression;
      readonly computation: CType;
      /** The result is the old value. */
      readonly postfix: boolean;
    }
  | { readonly kind: "comma"; readonly left: CExpression; readonly right: CExpression }
  /**
   * `callee` is absent in a call through a pointer. Arguments have their parameters' types. `library` says that this
   * is the C library's function of that name: its prototype is a built-in one and the file does not define it.
   * `assert` from `<assert.h>` is such a call too.
   */
  | {
      readonly kind: "call";
      readonly callee?: CSymbol;
      readonly pointer?: CExpression;
      readonly library: boolean;
      readonly operands: readonly CExpression[];
    }
  /** A braced initializer or a compound literal: one value for each number in the type, omitted zeros included. */
  | { readonly kind: "aggregate"; readonly values: readonly CExpression[] }
  /** What can't be parsed or typed, and other braced lists. It may do anything, to `mentions` above all. It `mayJump` if it holds statements. */
  | {
      readonly kind: "opaque";
      readonly cause: string;
      readonly mentions: readonly CSymbol[];
      readonly mayJump: boolean;
    }
);

export interface Placed {
  readonly span: Span;
  /**
   * The span starts with this statement's first token: it is text of the main file, and no earlier token comes from
   * the same use of a macro. Likewise for the end. See also `TranslationUnit.replaceable`.
   */
  readonly cleanStart: boolean;
  readonly cleanEnd: boolean;
}

export interface Declarator {
  readonly symbol: CSymbol;
  /** Of the symbol's type, or opaque. */
  readonly initializer?: CExpression;
  /** Other flags may put something else in the place of the initializer's first call. */
  readonly hasFlexibleCall?: boolean;
}

/** What a pragma that directs loops says. */
export type CDirective =
  /** In the order in which they apply. */
  | { readonly kind: "steps"; readonly steps: readonly Transformation[] }
  /** The next statement stays as it is. */
  | { readonly kind: "off" }
  /** The request passes over such pragmas. */
  | { readonly kind: "ignored" }
  | { readonly kind: "malformed"; readonly message: string };

/** What the pragma of an OpenMP construct says. */
export interface COpenMp {
  /** The words of its name, such as `parallel` and `for`. */
  readonly parts: readonly string[];
  /** How many nested loops it applies to. */
  readonly loops: number;
  readonly privates: readonly CSymbol[];
  readonly firstPrivates: readonly CSymbol[];
  readonly reductions: readonly { readonly symbol: CSymbol; readonly operator: string }[];
  /** The variables that its clauses may read, before the statement or after it. */
  readonly reads: readonly CSymbol[];
  /** It has `default(none)`. */
  readonly listsAllVariables: boolean;
  /** A clause that asks for more than running the statement once does. */
  readonly demand: string | undefined;
}

export type CPragma = Extract<CStatement, { kind: "pragma" }>;

/** Conditions are any scalars, compared with zero. An empty statement is an empty block. */
export type CStatement = Placed &
  (
    | { readonly kind: "expression"; readonly expression: CExpression }
    /** `declaresTypes` says that it also brings a typedef, a tag or enumerators into scope. */
    | { readonly kind: "declaration"; readonly declarators: readonly Declarator[]; readonly declaresTypes: boolean }
    /**
     * `inlines` marks a block that the model has put in the place of a call of that function. A `directed` block has
     * no braces in the source: it joins a loop or a block to the pragmas before it that direct loops. Nor has a
     * `construct`, which joins an OpenMP pragma to the statement under it.
     */
    | {
        readonly kind: "block";
        readonly body: readonly CStatement[];
        readonly inlines?: CFunction;
        readonly directed?: boolean;
        readonly construct?: COpenMp;
      }
    | {
        readonly kind: "if";
        readonly condition: CExpression;
        readonly whenTrue: CStatement;
        readonly whenFalse?: CStatement;
      }
    | {
        readonly kind: "for";
        /** A declaration or an expression statement. */
        readonly initial?: CStatement;
        readonly condition?: CExpression;
        readonly step?: CExpression;
        readonly body: CStatement;
      }
    | { readonly kind: "while" | "do"; readonly condition: CExpression; readonly body: CStatement }
    | { readonly kind: "switch"; readonly condition: CExpression; readonly body: CStatement }
    /** A label, a `case` or a `default`. It marks a place, and the labelled statement follows it in the block. `value` is that of a plain `case`. */
    | { readonly kind: "label"; readonly name?: string; readonly value?: CExpression; readonly isDefault?: boolean }
    | { readonly kind: "goto"; readonly label: string }
    | { readonly kind: "break" | "continue" }
    | { readonly kind: "return"; readonly value?: CExpression }
    /**
     * `#pragma` or `_Pragma`; `text` is what follows, such as `omp parallel for`. Where a pragma or label stands before
     * an unbraced body, the body is a block of both. An `omp` or `acc` pragma in a skipped branch is listed too.
     */
    | { readonly kind: "pragma"; readonly text: string; readonly directive?: CDirective; readonly skipped?: boolean }
    /** `asm`, a computed `goto` and the like. It may do anything and jump anywhere. */
    | { readonly kind: "opaque"; readonly cause: string; readonly mentions: readonly CSymbol[] }
  );

/** A definition. Its parameters and body are built when they are first read. */
export interface CFunction {
  readonly name: string;
  readonly span: Span;
  /** Defined in the main file, not in a header. */
  readonly inMainFile: boolean;
  /** The launcher knows that the compiler makes no code for it. */
  readonly isUnused: boolean;
  /** The offset in the main file, at file scope and before the function's attributes, where helpers can be placed. */
  readonly helperOffset: number;
  /** It is `inline` and not `static`, so it may name no `static` function. */
  readonly isExternalInline: boolean;
  /** From the tokens alone: the span of the first `for`, `while` or `do`, if there is one. */
  readonly firstLoop?: Span;
  /** From the tokens alone: it holds `#pragma scop`. */
  readonly hasScop: boolean;
  /** From the tokens alone: it names `setjmp` or one like it. */
  readonly callsSetjmp: boolean;
  /** From the tokens alone: it is past the limit on statements, so its body is opaque. */
  readonly isTooLarge: boolean;
  readonly symbol: CSymbol;
  readonly parameters: readonly CSymbol[];
  /** A block; or, if the function can't be parsed, one opaque statement whose span is the place of the trouble. */
  readonly body: CStatement;
}

export interface TranslationUnit extends Pick<
  SourceModel,
  "hasOpenMp" | "takenNames" | "mayBeMacro" | "possibleWords" | "presumedPlace"
> {
  /** Whether the name is a macro, and no flag changes what it expands to. */
  readonly isFixedMacro: (name: string) => boolean;
  readonly dataModel: DataModel;
  /** In source order, those of headers included. */
  readonly functions: readonly CFunction[];
  /** The pragmas of the main file that direct loops, wherever they stand. They are read in the file scope. */
  readonly loopPragmas: readonly CPragma[];
  /** The definition of a function that has just one. Its calls may still mean another: see meaning.ts. */
  readonly definitionOf: (symbol: CSymbol) => CFunction | undefined;
  /**
   * The text of the main file that one block can replace, for the statements from `first` to `last` of one list, or
   * undefined. It takes in whole conditionals where the statements start or end inside one and nothing else does.
   */
  readonly replaceable: (first: CStatement, last: CStatement) => Span | undefined;
  /** The source text of a span, for messages. */
  readonly textOf: (span: Span) => string;
}
