/** Stands apart from the schemas, which a launcher that passes a source through must not load. */
import type { Place, RegionReport } from "../report.js";

/** The region with each of its places changed. */
export function withMovedPlaces<Region extends RegionReport>(
  region: Region,
  move: (place: Place) => Partial<Place>,
): Region {
  const moved = <Some extends Place>(one: Some): Some => ({ ...one, ...move(one) });
  const { reasons, suggestions } = region;
  return {
    ...moved(region),
    reasons: reasons.map((reason) => ({ ...moved(reason), related: reason.related.map(moved) })),
    ...(suggestions && { suggestions: suggestions.map((one) => ({ ...one, edits: one.edits.map(moved) })) }),
  };
}
