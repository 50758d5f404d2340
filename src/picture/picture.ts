/** A region's statement instances at small sizes, with their dependences and their order before and after. */
import { Type, type Static } from "@sinclair/typebox";
import { described, oneOf } from "../api/validation.js";

const PointSchema = Type.Object({
  statement: Type.Integer({ description: "An index into statements." }),
  source: Type.Array(Type.Integer(), { description: "Its coordinates on the source's axes." }),
  scheduled: Type.Array(Type.Integer(), { description: "Its coordinates on the scheduled axes." }),
  outside: Type.Optional(
    Type.Object(
      { source: Type.Array(Type.Integer()), scheduled: Type.Array(Type.Integer()) },
      {
        description:
          "The indices of axes whose loops are not around it. On these it lies just before or after the loop.",
      },
    ),
  ),
  step: Type.Integer({ description: "When it runs in the output, from 0. Points of one step may run at once." }),
  tile: Type.Integer({ description: "The number of its tile, or -1 outside all tiles." }),
});

const ArrowSchema = Type.Object({
  from: Type.Integer({ description: "An index into points." }),
  to: Type.Integer({ description: "An index into points." }),
  kind: oneOf(["flow", "anti", "output"]),
});

export const PictureSchema = Type.Object({
  sizes: Type.Record(Type.String(), Type.Integer(), { description: "The value of each parameter that bounds a loop." }),
  isPart: Type.Boolean({ description: "Whether loops are cut short, as those of a fixed length may be." }),
  statements: Type.Array(Type.String(), { description: "Their ids." }),
  axes: Type.Object({ source: Type.Array(Type.String()), scheduled: Type.Array(Type.String()) }),
  points: Type.Array(PointSchema, { description: "In the source's order." }),
  steps: Type.Integer({ description: "The number of steps in the output's order." }),
  arrows: Type.Array(ArrowSchema, { description: "The dependences that no others on the same cell imply." }),
  broken: Type.Optional(described(ArrowSchema, "The dependence that a refused direction would break.")),
  shrunkTiles: Type.Boolean({ description: "Whether tiles are smaller than in the output, so that several show." }),
});

export type Picture = Static<typeof PictureSchema>;
export type Point = Static<typeof PointSchema>;
export type Arrow = Static<typeof ArrowSchema>;
