/** The lab without a page: for Node.js, bundlers and browsers. docs/library.md is its manual. */

import init, * as lab from "../../pkg/xdslab.js";

export interface File {
  name: string;
  text: string;
}

/** docs/scenario.md has every field. */
export interface Request {
  url: string;
  method?: string;
  headers?: Record<string, string> | [string, string][];
  from?: string;
  count?: number;
  [field: string]: unknown;
}

export interface Scenario {
  version: 1;
  files: File[];
  from?: string;
  seed?: number;
  assume?: boolean;
  upstreams?: Record<string, string>;
  requests?: Request[];
  [field: string]: unknown;
}

/** With a `count` above 1, it has the tallies instead of one request's fields. */
export interface Result {
  status?: number;
  route?: string | null;
  cluster?: string | null;
  app?: string | null;
  statuses?: Record<string, number>;
  clusters?: Record<string, number>;
  [field: string]: unknown;
}

export interface Problem {
  code: string;
  level: "error" | "warning" | "info";
  message: string;
  file: string | null;
  line: number;
  column: number;
  refused: boolean;
  witness?: Request;
}

export interface Diff {
  changes: { witness: Request; before: Result; after: Result }[];
  decided: boolean;
}

/** Envoy's `/config_dump?include_eds`. */
export interface ConfigDump {
  configs: Record<string, unknown>[];
}

/** The text of some manifests, or a scenario. */
export type Input = string | Scenario;

declare global {
  interface HTMLElementTagNameMap {
    "xds-lab": HTMLElement & { scenario: Scenario | null };
  }
  interface HTMLElementEventMap {
    "xdslab-ready": CustomEvent<null>;
    "xdslab-change": CustomEvent<null>;
    "xdslab-result": CustomEvent<Result>;
  }
}

let loading: Promise<unknown> | undefined;

async function wasm(): Promise<URL | Uint8Array<ArrayBuffer>> {
  // The build fills in the name of the release's folder.
  const url = new URL("./RELEASE/xdslab_bg.wasm", import.meta.url);
  if (url.protocol !== "file:") return url;
  // Node.js cannot fetch a file. The name is a variable so that bundlers leave the import alone.
  const name = "node:fs/promises";
  const files = (await import(name)) as { readFile(url: URL): Promise<Uint8Array<ArrayBuffer>> };
  return files.readFile(url);
}

function scenarioOf(input: Input): Scenario {
  return typeof input === "string" ? { version: 1, files: [{ name: "mesh.yaml", text: input }] } : input;
}

async function ask<Answer>(verb: (scenario: string) => string, scenario: Scenario): Promise<Answer> {
  await (loading ??= wasm().then((source) => init({ module_or_path: source })));
  return JSON.parse(verb(JSON.stringify(scenario))) as Answer;
}

/** The xDS of a pod's proxy, by default the sender's. */
export function translate(input: Input, pod?: string): Promise<ConfigDump> {
  return ask((scenario) => lab.headless_translate(scenario, pod), scenarioOf(input));
}

/** Sends a request or a URL after the scenario's own requests. */
export async function send(input: Input, request: Request | string): Promise<Result> {
  const scenario = scenarioOf(input);
  const requests = [...(scenario.requests ?? []), typeof request === "string" ? { url: request } : request];
  return (await ask<Result[]>(lab.headless_send, { ...scenario, requests })).at(-1) as Result;
}

export function analyze(input: Input): Promise<Problem[]> {
  return ask(lab.headless_analyze, scenarioOf(input));
}

export function diff(before: Input, after: Input): Promise<Diff> {
  return ask(lab.headless_diff, { ...scenarioOf(after), baseline: scenarioOf(before).files });
}
