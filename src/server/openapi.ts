/** The text of openapi.yaml. */
import { describeApi, toYaml } from "./describe.js";
import { ROUTES } from "./routes/index.js";

export function openApiDocument(): string {
  return toYaml(describeApi(ROUTES));
}
