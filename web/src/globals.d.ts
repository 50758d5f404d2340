/** Filled in by vite.config.ts. */
declare const OPTION_CONTROLS: readonly import("./state/controls.js").Control[];
