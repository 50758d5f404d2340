import { createRequire } from "node:module";

/** The bundler's copy: the command's own folder is a package of its own, from which ours has no name. */
declare const LOOPWRIGHT_VERSION: string | undefined;

export const VERSION =
  typeof LOOPWRIGHT_VERSION === "string"
    ? LOOPWRIGHT_VERSION
    : (createRequire(import.meta.url)("loopwright/package.json") as { version: string }).version;

/** The bundler's digest of the sources. */
declare const LOOPWRIGHT_BUILD: string | undefined;

/** For the keys of caches that outlive a process: installs from git differ under one version number. */
export const BUILD = `${VERSION}+${typeof LOOPWRIGHT_BUILD === "string" ? LOOPWRIGHT_BUILD : "sources"}`;
