/** The state of building the typed tree: scopes, and a log of what each place relies on. */
import type { Span } from "../../../ir/source.js";
import type { DataModel } from "../../../ir/types.js";
import { countBefore } from "../../model/source-file.js";
import type { OperandMark, Preprocessed } from "../preprocess/trace.js";
import type { CExpression, CField, CRecord, CSymbol, CType } from "./ast.js";
import type { Attribute } from "./attributes.js";
import type { Flexibility } from "./flexibility.js";
import { SyntaxTrouble, type Node, type ParseOutline } from "./grammar.js";
import { libraryTypedef } from "../../model/library.js";
import { outline, type Fragment } from "./outline.js";
import { BUILT_IN, Scope, type Entity, type Mutable, type Origin } from "./scope.js";
import type { Range, TokenList } from "./token-list.js";
import type { NameClass, Vocabulary } from "./type-words.js";
import { libraryFunction, unknown } from "./types.js";

export type ConstantNode = Extract<CExpression, { kind: "constant" }>;

/** What a `constant` node names: a macro, an enumerator, or the type in a `sizeof`. */
export type ConstantSource =
  { readonly mark: OperandMark; readonly entities: readonly Entity[] } | { readonly entity: Entity };

/** Something that the code at a token relies on. */
export type Note = { readonly token: number } & (
  | { readonly kind: "entity"; readonly entity: Entity }
  | { readonly kind: "member"; readonly expression: Extract<CExpression, { kind: "member" }> }
  | { readonly kind: "constant"; readonly expression: ConstantNode }
  /** The width or the sign of a type that the target chooses, or a word that only C23 has built in. */
  | { readonly kind: "target"; readonly type: "long" | "char" | "long double" | "enum" | "bool" | "true" | "false" }
  /** A typedef of the C library, which we took for that type without reading its header. */
  | { readonly kind: "typedef"; readonly name: string; readonly type: string }
);

export interface Declaration {
  /** With the pragmas that it is under. */
  readonly attributes: readonly Attribute[];
  readonly storage: ReadonlySet<string>;
  readonly origin: Origin;
}

/** Shared by the whole translation unit. */
export interface Unit {
  readonly source: Preprocessed;
  readonly tokens: TokenList;
  /** The declarations and definitions that are read. */
  readonly externals: readonly Range[];
  readonly model: DataModel;
  readonly parse: ParseOutline;
  readonly isFlexible: Flexibility;
  readonly fileScope: Scope;
  /** Library names, and names that are used but not declared. */
  readonly implied: Map<string, Entity>;
  readonly definedNames: Set<string>;
  readonly threadPrivate: ReadonlySet<string>;
  /** The compiler's, as far as they are known and in effect. */
  readonly flags: readonly string[];
  readonly pragmasAt: (token: number) => readonly Attribute[];
  /** All that is said about each name with linkage, in any scope. */
  readonly declarations: Map<string, Declaration[]>;
  readonly constants: Map<CExpression, ConstantSource>;
  readonly flexibleConstants: Set<string>;
  readonly fieldOrigins: Map<CField, Origin>;
  /** The tag or typedef by which a record can be named. */
  readonly recordNames: Map<CRecord, Entity>;
  symbolCount: number;
}

/** One for each declaration at file scope and each function. */
export class Context {
  readonly tokens: TokenList;
  readonly notes: Note[] = [];
  /** The blocks and `for` statements, in the order of their first tokens. */
  private readonly blocks: { readonly first: number; readonly scope: Scope }[] = [];
  readonly locals: Entity[] = [];
  /** Names that other flags may declare anew in the function. */
  readonly redeclarable = new Set<string>();
  scope: Scope;
  /** Counts the references to flexible entities, so that a declaration can tell whether it made one. */
  flexibleReferences = 0;
  /** Counts the typedefs, tags and enumerators declared. */
  typesDeclared = 0;

  constructor(
    readonly unit: Unit,
    /** The tokens of the declaration or function. */
    readonly range: Range,
  ) {
    this.tokens = unit.tokens;
    this.scope = unit.fileScope;
  }

  get vocabulary(): Vocabulary {
    const classify = (name: string): NameClass => {
      const entity = this.find(name);
      if (entity) return entity.kind === "typedef" ? "type" : "value";
      return libraryTypedef(name, this.unit.model) ? "type" : "undeclared";
    };
    return { tokens: this.tokens, classify };
  }

  /** The node of a block, a declaration, a type name or an expression. */
  parse(range: Range, fragment: Fragment, omitted?: Range): Node {
    const items = this.unit.parse(outline(this.vocabulary, range, fragment, omitted)).children;
    const [item] = items;
    const node = fragment === "type" || fragment === "expression" ? item?.children[0]?.children[1] : item;
    if (!node || items.length > 1) throw new SyntaxTrouble(`this ${fragment} is not understood`, range.first);
    return node;
  }

  nested<Result>(build: () => Result, scope: Scope = new Scope(this.scope)): Result {
    const outer = this.scope;
    this.scope = scope;
    try {
      return build();
    } finally {
      this.scope = outer;
    }
  }

  /** Records that the present scope reaches over these tokens. */
  enterBlock({ first, last }: Range): void {
    this.scope.last = last;
    this.blocks.push({ first, scope: this.scope });
  }

  get atFileScope(): boolean {
    return this.scope === this.unit.fileScope;
  }

  find(name: string): Entity | undefined {
    return this.scope.find(name, this.range.last);
  }

  /** What a name means just before a token, once the function is built. */
  findBefore(name: string, token: number): Entity | undefined {
    const nearest = this.blocks[countBefore(this.blocks, ({ first }) => first < token) - 1];
    for (let scope = nearest?.scope; scope; scope = scope.parent) {
      const entity = scope.last >= token ? scope.own(name) : undefined;
      if (entity && entity.token < token) return entity;
    }
    return this.unit.implied.get(name);
  }

  /** Looks a name up and logs the reference. An undeclared name is the library's, or a global of unknown type. */
  resolve(name: string, token: number): Entity {
    const entity = this.find(name) ?? this.imply(name, token);
    this.refer(entity, token);
    return entity;
  }

  refer(entity: Entity, token: number): void {
    if (entity.origin.flexible) this.flexibleReferences++;
    this.notes.push({ kind: "entity", token, entity });
  }

  declare(entity: Entity): void {
    if (entity.kind !== "symbol") this.typesDeclared++;
    if (entity.local) this.locals.push(entity);
    this.scope.declare(entity);
  }

  /** Of a declaration in these tokens. Macros and conditionals that leave nothing just before or after it count too. */
  origin(range: Range, flexible: boolean): Origin {
    const { tokens } = this;
    const from = range.first > 0 ? tokens.stretch({ first: range.first - 1, last: range.first - 1 }).to : 0;
    const stretch = {
      from: Math.min(from, tokens.site(range.first).position),
      to: Math.max(tokens.stretch(range).to, tokens.site(range.last + 1).position),
    };
    const reach =
      this.atFileScope || tokens.text(this.range.last) !== "}" ? Infinity : tokens.site(this.range.last).position;
    return { stretch, flexible: flexible || this.unit.isFlexible(stretch, tokens.site(range.first), reach) };
  }

  newSymbol(name: string, type: CType, storage: CSymbol["storage"], span: Span): Mutable<CSymbol> {
    const id = this.unit.symbolCount++;
    const threadLocal = storage !== "automatic" && storage !== "parameter" && this.unit.threadPrivate.has(name);
    return {
      id,
      name,
      type,
      storage,
      register: false,
      threadLocal,
      addressTaken: storage === "global",
      hiddenUses: false,
      span,
    };
  }

  private imply(name: string, token: number): Entity {
    const { implied, model } = this.unit;
    if (!implied.has(name)) {
      const typedef = libraryTypedef(name, model);
      const type = libraryFunction(name, model) ?? unknown(`${name} is declared in no file that was read`);
      const common = { name, token: -1, origin: BUILT_IN, local: false };
      const span = this.tokens.span({ first: token, last: token });
      implied.set(
        name,
        typedef
          ? { ...common, kind: "typedef", type: { kind: "arithmetic", scalar: typedef, guessed: name } }
          : { ...common, kind: "symbol", symbol: this.newSymbol(name, type, "global", span) },
      );
    }
    return implied.get(name)!;
  }
}
