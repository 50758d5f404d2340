/** Describes routes in OpenAPI 3.1, from the schemas that the service checks requests with. */
import type { TSchema } from "@sinclair/typebox";
import { stringify } from "yaml";
import { ScopListSchema, ScopSchema } from "../frontend/formats/json/schema.js";
import { OptionsSchema } from "../api/options.js";
import { MachineSchema } from "../pipeline/machine-format.js";
import { DependenceReportSchema, DependenceSchema } from "../pipeline/dependence-report.js";
import { TuningSchema } from "../pipeline/tuning-format.js";
import { PlaceSchema, ReasonSchema, RegionReportSchema, ReportSchema } from "../api/report.js";
import { choicesOf } from "../api/validation.js";
import { VERSION } from "../version.js";
import type { Route } from "./routes/route.js";
import { AnyScopSchema, JobSchema, ProblemSchema, RequestSchema, ResultSchema } from "./schemas.js";
import { RecipeSchema } from "../plan/recipe.js";

const COMPONENTS: Readonly<Record<string, TSchema>> = {
  Request: RequestSchema,
  Options: OptionsSchema,
  Machine: MachineSchema,
  Scop: ScopSchema,
  ScopList: ScopListSchema,
  Tuning: TuningSchema,
  Recipe: RecipeSchema,
  Result: ResultSchema,
  Report: ReportSchema,
  Region: RegionReportSchema,
  Reason: ReasonSchema,
  Place: PlaceSchema,
  DependenceReport: DependenceReportSchema,
  Dependence: DependenceSchema,
  Job: JobSchema,
  Problem: ProblemSchema,
};

function reference(name: string): object {
  return { $ref: `#/components/schemas/${name}` };
}

/** With references to the components other than `itself`, and `enum` for a choice among strings. */
function described(root: TSchema, itself?: TSchema): unknown {
  const text = JSON.stringify(root, (_key, schema: TSchema) => {
    if (schema === itself || typeof schema !== "object") return schema;
    if (schema.properties === AnyScopSchema.properties) {
      const jscop = { type: "object", description: "A JSCoP, as Polly exports it.", required: ["context"] };
      return { anyOf: [reference("Scop"), reference("ScopList"), jscop] };
    }
    const name = Object.keys(COMPONENTS).find((candidate) => COMPONENTS[candidate]!.properties === schema.properties);
    if (name !== undefined) return reference(name);
    const choices = choicesOf(schema);
    return choices ? { type: "string", enum: choices, ...schema, anyOf: undefined } : schema;
  });
  return JSON.parse(text);
}

function mapValues<From, To>(record: Readonly<Record<string, From>>, map: (value: From, key: string) => To) {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value, key)]));
}

const RAW_PARAMETERS = {
  path: {
    name: "path",
    in: "query",
    description: "For a raw post: the name of the source.",
    schema: { type: "string" },
  },
  options: {
    name: "options",
    in: "query",
    description: "For a raw post: each option by its name, as in force&tileSizes=32,8&size=n=2000&defines=N=8.",
    style: "form",
    explode: true,
    schema: { type: "object", additionalProperties: { type: "string" } },
    example: {},
  },
};

function problemsOf({ body, isOpen, problems }: Route): Record<string, string> {
  return {
    ...(body && {
      400: "The request or its source is malformed, or passes a limit.",
      413: "The body is larger than the service's limit.",
      415: "The body's media type or content encoding is not supported.",
      500: "The optimizer failed.",
    }),
    ...(!isOpen && { 401: "The service has tokens, and the request has none of them.", 429: "The rate is too high." }),
    ...problems,
  };
}

function headersOf(descriptions: Readonly<Record<string, string>>): object {
  return { headers: mapValues(descriptions, (description) => ({ description, schema: { type: "string" } })) };
}

function operationOf(route: Route): object {
  const { id, summary, url, body, success, isOpen } = route;
  const parameters = [
    ...[...url.matchAll(/:(\w+)/g)].map(([, name]) => ({
      name,
      in: "path",
      required: true,
      schema: { type: "string" },
    })),
    ...(body?.takesRaw ? Object.keys(RAW_PARAMETERS) : []).map((name) => ({ $ref: `#/components/parameters/${name}` })),
  ];
  const raw = { "text/plain": { schema: { type: "string", description: "The source alone, in any encoding." } } };
  const content = body && {
    "application/json": { schema: described(body.schema), example: body.example },
    ...(body.takesRaw && raw),
  };
  const failures = mapValues(problemsOf(route), (description, status) => ({
    description,
    ...(["429", "503"].includes(status) && headersOf({ "Retry-After": "The seconds to wait." })),
    content: { "application/problem+json": { schema: reference("Problem") } },
  }));
  return {
    operationId: id,
    summary,
    ...(isOpen && { security: [] }),
    ...(parameters.length > 0 && { parameters }),
    ...(content && { requestBody: { required: true, content } }),
    responses: {
      [success.status]: {
        description: success.description,
        ...(success.headers && headersOf(success.headers)),
        content: mapValues(success.content, (schema) => ({ schema: described(schema) })),
      },
      ...failures,
    },
  };
}

export function describeApi(routes: readonly Route[]): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const route of routes)
    (paths[route.url.replace(/:(\w+)/g, "{$1}")] ??= {})[route.method.toLowerCase()] = operationOf(route);
  return {
    openapi: "3.1.0",
    info: {
      title: "loopwright",
      version: VERSION,
      description: "A polyhedral loop optimizer: C in; tiled, vectorized, parallel C with the same bits out.",
      license: { name: "GPL-3.0-only", identifier: "GPL-3.0-only" },
    },
    security: [{}, { token: [] }],
    paths,
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer", description: "Where the service has tokens." } },
      parameters: RAW_PARAMETERS,
      schemas: mapValues(COMPONENTS, (schema) => described(schema, schema)),
    },
  };
}

export function toYaml(document: object): string {
  return `# Generated by npm run generate.\n${stringify(document, { lineWidth: 120, aliasDuplicateObjects: false })}`;
}
