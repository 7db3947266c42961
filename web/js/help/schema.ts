/** The manifests' types, as `crates/manifest/src/schema/export.rs` writes them, and what they say of a place. */

import { lineage, type Node, words } from "./outline.js";

/** A string names a scalar, in words for the reader. */
export type Type = string | { enum: string[] } | { list: Type } | { map: Type } | { message: string | Field[] };

export interface Field {
  name: string;
  help: string;
  type: Type;
  required?: true;
  /** At most one field of a group may be set. */
  group?: string;
  status?: "inert" | "unmodelled";
}

export interface Kind {
  name: string;
  group: string;
  /** Whole `apiVersion`s, the preferred one first. */
  versions: string[];
  spec: Type;
  /** The fields of `spec` stand beside `metadata`. */
  flat?: boolean;
  modelled: boolean;
}

export interface Schema {
  metadata: Type;
  kinds: Kind[];
  messages: Record<string, Field[]>;
}

/** What may be written under a key or in an item. */
export interface Place {
  type: Type;
  /** The kind and the keys, without `spec`: `VirtualService.http.route`. */
  path: string;
  /** The innermost field that it is part of. */
  field?: Field;
  /** That of the outermost field that has one. */
  status?: Field["status"];
  kind?: Kind;
  /** The resource that it is part of. */
  resource: Node;
}

export function fieldsOf(schema: Schema, type: Type): Field[] {
  if (typeof type === "string" || !("message" in type)) return [];
  return typeof type.message === "string" ? (schema.messages[type.message] ?? []) : type.message;
}

export function itemOf(type: Type): Type | undefined {
  return typeof type !== "string" && "list" in type ? type.list : undefined;
}

export function valuesOf(type: Type): string[] {
  if (type === "boolean") return ["true", "false"];
  return typeof type !== "string" && "enum" in type ? type.enum : [];
}

const keysOf = (node: Node): string[] => node.children.filter(({ role }) => role === "key").map(({ text }) => text);

/** Two API groups have a Gateway. */
function namedKind(schema: Schema, resource: Node): Kind | undefined {
  const [[name], [version = ""]] = [words(resource, "kind"), words(resource, "apiVersion")];
  const named = schema.kinds.filter((kind) => kind.name === name);
  const group = version.slice(0, Math.max(0, version.indexOf("/")));
  // Other projects reuse names: Knative has a Service.
  const isForeign = group.includes(".") && !group.includes("istio");
  return named.find((kind) => kind.group === group) ?? (isForeign ? undefined : named[0]);
}

function wholeResource(schema: Schema, kind: Kind | undefined): Type {
  const versions = kind?.versions.length ? kind.versions : schema.kinds.flatMap(({ versions }) => versions.slice(0, 1));
  const names = schema.kinds.filter(({ modelled }) => modelled).map(({ name }) => name);
  const spec: Field = { name: "spec", help: "What the resource asks for.", type: kind?.spec ?? "anything" };
  const message: Field[] = [
    { name: "apiVersion", help: "The API group and version that the kind belongs to.", type: { enum: [...new Set(versions)] } },
    { name: "kind", help: "What sort of resource this is.", type: { enum: [...new Set(names)] } },
    { name: "metadata", help: "The resource's name, namespace and labels.", type: schema.metadata },
  ];
  return { message: message.concat(kind?.flat ? fieldsOf(schema, kind.spec) : spec) };
}

/** The kinds that a fragment may be part of, the likeliest first. */
const FRAGMENTS = ["VirtualService", "DestinationRule", "Gateway", "AuthorizationPolicy", "HTTPRoute"];

/** A fragment has no `kind`: it starts at `spec:`, at one of its fields, or at an HTTP rule. */
function fragment(schema: Schema, resource: Node): Place | undefined {
  const spec = resource.children.find(({ text }) => text === "spec");
  const keys = keysOf(spec ?? resource);
  const kinds = FRAGMENTS.flatMap((name) => schema.kinds.find((kind) => kind.name === name) ?? []);
  const fit = (kind: Kind): number => fieldsOf(schema, kind.spec).filter(({ name }) => keys.includes(name)).length;
  const kind = kinds.reduce((best, each) => (fit(each) > fit(best) ? each : best));
  const place = { type: spec ? wholeResource(schema, kind) : kind.spec, path: kind.name, kind, resource };
  if (fit(kind) > 0) return place;
  const [first] = resource.children;
  const isRule = first?.role === "item" && keysOf(first).some((key) => ["match", "route"].includes(key));
  return isRule ? enter(schema, place, "http") : undefined;
}

function enter(schema: Schema, place: Place, key: string): Place | undefined {
  const { type } = place;
  if (typeof type !== "string" && "map" in type) return { ...place, type: type.map, path: `${place.path}.*` };
  const field = fieldsOf(schema, type).find(({ name }) => name === key);
  const path = key === "spec" ? place.path : `${place.path}.${key}`;
  return field && { ...place, type: field.type, path, field, status: place.status ?? field.status };
}

export function placeOf(schema: Schema, node: Node): Place | undefined {
  const nodes = lineage(node);
  // In a List, the resource is an item.
  const isResource = (each: Node): boolean => ["kind", "apiVersion"].every((key) => keysOf(each).includes(key));
  const depth = nodes[1]?.text === "items" && nodes[2] && isResource(nodes[2]) ? 2 : 0;
  const resource = nodes[depth] ?? node;
  const kind = namedKind(schema, resource);
  const status = kind?.modelled === false ? "unmodelled" : undefined;
  let place: Place | undefined = { type: wholeResource(schema, kind), path: kind?.name ?? "", kind, status, resource };
  if (!keysOf(resource).includes("kind")) place = fragment(schema, resource) ?? place;
  for (const { role, text } of nodes.slice(depth + 1)) {
    if (!place) break;
    const item: Type | undefined = itemOf(place.type);
    if (role === "key") place = enter(schema, place, text);
    else if (role === "item") place = item ? { ...place, type: item } : undefined;
  }
  return place;
}
