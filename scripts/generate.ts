/** Rewrites the generated files. A test fails while one of them is out of date. */
import { writeFileSync } from "node:fs";
import { openApiDocument } from "../src/server/openapi.js";
import { referencePage } from "./reference.js";

writeFileSync(new URL("../openapi.yaml", import.meta.url), openApiDocument());
writeFileSync(new URL("../docs/reference.md", import.meta.url), referencePage());
