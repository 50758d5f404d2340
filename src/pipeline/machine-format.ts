/** A machine description in a request. */
import { Type, type TLiteral, type TSchema, type TUnion } from "@sinclair/typebox";
import { closed } from "../ir/schema.js";
import type { Machine } from "../machine/target.js";
import { DEFAULT_TARGET, TARGET_NAMES } from "../machine/targets.js";
import { oneOf } from "../api/validation.js";

function among<const Value extends number>(values: readonly Value[], description: string): TUnion<TLiteral<Value>[]> {
  const literals = values.map((value) => Type.Literal(value));
  return Type.Union(literals, { description }) as unknown as TUnion<TLiteral<Value>[]>;
}

export const MachineSchema = closed(
  {
    name: Type.String({ pattern: "^[\\w.+-]{1,64}$", title: "up to 64 letters, digits and . _ + -" }),
    family: Type.Optional(
      oneOf(TARGET_NAMES, {
        description:
          "The target whose instruction set, system and timings it has. By default, the one with the nearest data model.",
      }),
    ),
    dataModel: closed({
      longBits: among([32, 64], "The width of long."),
      pointerBits: among([32, 64], "The width of a pointer."),
      longDoubleBits: among([64, 128], "The size of long double in memory."),
      charIsSigned: Type.Boolean(),
      int64IsLongLong: Type.Optional(
        Type.Boolean({ description: "Whether int64_t is long long even where long has 64 bits." }),
      ),
    }),
    vectorBytes: among([4, 8, 16, 32, 64, 128, 256], "The size of a vector register."),
    vectorRegisters: Type.Integer({ minimum: 1, maximum: 256 }),
    fusedMultiplyAdd: Type.Boolean(),
    caches: Type.Array(Type.Integer({ minimum: 1, maximum: 2 ** 40 }), {
      minItems: 3,
      maxItems: 3,
      description: "Data cache sizes in bytes: the first two levels for each core, the third for all.",
    }),
    cores: Type.Integer({ minimum: 1, maximum: 65_536 }),
    pairedInstructions: Type.Optional(
      Type.Array(oneOf(["pmaddwd", "neon", "smlad"]), {
        maxItems: 3,
        description: "Its families of instructions that add several narrow products at once, the best first.",
      }),
    ),
    unalignedLoads: Type.Optional(Type.Boolean({ description: "Whether a register can be loaded from any address." })),
    heap: Type.Optional(Type.Boolean({ description: "False where the code must not allocate memory." })),
    smallCode: Type.Optional(Type.Boolean({ description: "True where loops must not be unrolled or copied." })),
    chains: Type.Optional(
      oneOf(["cluster", "interleave"], { description: "How independent multiply-add chains are best laid out." }),
    ),
  } satisfies Record<keyof Machine, TSchema>,
  `The machine that the target native stands for. Without it, that is ${DEFAULT_TARGET}.`,
) as TSchema as TSchema & { static: Machine };
