import { relative, resolve } from "node:path";
import type { RegionReport } from "../api/report.js";
import { withMovedPlaces } from "../api/report/places.js";

/** For a region whose paths start from a build's folder: the same with paths from the working folder. */
export function relocated(region: RegionReport, directory: string): RegionReport {
  return withMovedPlaces(region, ({ file }) => ({ file: relative(".", resolve(directory, file)) }));
}
