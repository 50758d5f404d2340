/** The two ways in which a run ends early. */

/** Something that no program may do. In the source it means that the inputs are unfit, and in the output a bug. */
export class Fault extends Error {}

/** The interpreter cannot run this. */
export class Undecided extends Error {}
