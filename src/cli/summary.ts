import type { Report } from "../api/report.js";
import { counted } from "../ir/remark.js";

/** Such as `3 loop nests: 2 optimized, 1 rejected`. */
export function summaryOf({ regions }: Report): string {
  if (regions.length === 0) return "no loop nests";
  const parts = ["optimized", "unchanged", "rejected"].flatMap((status) => {
    const count = regions.filter((region) => region.status === status).length;
    return count === 0 ? [] : [`${count} ${status}`];
  });
  return `${counted(regions.length, "loop nest")}: ${parts.join(", ")}`;
}
