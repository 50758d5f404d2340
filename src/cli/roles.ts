/** The command starts its own script again for other work, with one of these as the only argument. */

/** As the process that optimizes for a launcher. */
export const CHILD_ARGUMENT = "--optimize-for-parent";
/** As a further thread of an optimizer. */
export const THREAD_ARGUMENT = "--plan-for-parent";
/** Where that process answers, since the solver may print to standard output. */
export const ANSWER_DESCRIPTOR = 3;
