/** The hosts, subsets and gateways that the files define, and the places that refer to them. */

import { type Node, outline, select, words } from "./outline.js";
import type { Place } from "./schema.js";

export interface Name {
  /** As it is best written at the place that asked. */
  text: string;
  about: string;
  /** Other ways to write it. */
  aliases?: string[];
}

interface Resource {
  kind: string;
  name: string;
  namespace: string;
  node: Node;
}

/** A file larger than this is a dump, and would make typing wait. */
const LARGEST = 1_000_000;

function identify(node: Node): Resource {
  const [[kind = ""], [name = ""], [namespace = "default"]] = [
    words(node, "kind"),
    words(node, "metadata.name"),
    words(node, "metadata.namespace"),
  ];
  const isGatewayApi = words(node, "apiVersion")[0]?.startsWith("gateway.");
  return { kind: kind === "Gateway" && isGatewayApi ? "Kubernetes Gateway" : kind, name, namespace, node };
}

const listed = (noun: string, values: string[]): string => (values.length ? `, with ${noun} ${values.join(", ")}` : "");

/** Istio takes only a name without dots for a short one. */
const fullName = (host: string, namespace: string): string =>
  host.includes(".") || host === "*" ? host : `${host}.${namespace}.svc.cluster.local`;

class Names {
  readonly #resources: Resource[];
  readonly #here: Resource;

  constructor(files: string[], resource: Node) {
    const documents = files.filter(({ length }) => length <= LARGEST).flatMap(outline);
    this.#resources = documents.flatMap((each) => [each, ...select(each, "items")]).map(identify);
    this.#here = identify(resource);
  }

  hosts(): Name[] {
    const host = (written: string, { namespace }: Resource, about: string): Name => {
      const full = fullName(written, namespace);
      return { text: namespace === this.#here.namespace ? written : full, aliases: [full], about };
    };
    const mentions = (kind: string, path: string): Name[] =>
      this.#all(kind)
        .filter(({ kind, name }) => kind !== this.#here.kind || name !== this.#here.name)
        .flatMap((each) => words(each.node, path).map((text) => host(text, each, `A host of the ${kind} ${each.name}.`)));
    return [
      ...this.#all("Service").map((each) => host(each.name, each, aboutService(each))),
      ...mentions("ServiceEntry", "spec.hosts"),
      ...mentions("DestinationRule", "spec.host"),
      ...mentions("VirtualService", "spec.hosts"),
    ];
  }

  /** Those of every host, until the destination names one. */
  subsets(destination: Node | undefined): Name[] {
    const [host] = words(destination, "host");
    const isFor = ({ node, namespace }: Resource): boolean => {
      const pattern = fullName(words(node, "spec.host")[0] ?? "", namespace);
      const wanted = host ? fullName(host, this.#here.namespace) : pattern;
      return pattern.startsWith("*") ? wanted.endsWith(pattern.slice(1)) : wanted === pattern;
    };
    return this.#all("DestinationRule").filter(isFor).flatMap(({ node, name }) =>
      select(node, "spec.subsets").flatMap((subset) => {
        const labels = select(subset, "labels")[0]?.children.map(({ text, children }) => `${text}=${children[0]?.text}`);
        const pods = labels?.length ? `the pods labelled ${labels.join(", ")}` : "all of the host's pods";
        return words(subset, "name").map((text) => ({ text, about: `A subset of the DestinationRule ${name}: ${pods}.` }));
      }),
    );
  }

  gateways(): Name[] {
    const gateways = this.#all("Gateway").map(({ name, namespace, node }) => ({
      text: namespace === this.#here.namespace ? name : `${namespace}/${name}`,
      aliases: [`${namespace}/${name}`],
      about: `A Gateway in ${namespace}${listed("the hosts", words(node, "spec.servers.hosts"))}.`,
    }));
    return [...gateways, { text: "mesh", about: "Every sidecar in the mesh." }];
  }

  /** For the Gateway API's references, which name a kind and a namespace in fields of their own. */
  referents(reference: Node | undefined, defaultKind: string): Name[] {
    const [kind = defaultKind] = words(reference, "kind");
    if (kind === "Service") return this.#all(kind).map((each) => ({ text: each.name, about: aboutService(each) }));
    return this.#all(kind === "Gateway" ? "Kubernetes Gateway" : kind).map(({ name, namespace, node }) => ({
      text: name,
      about: `A ${kind} in ${namespace}${listed("the listeners", words(node, "spec.listeners.name"))}.`,
    }));
  }

  #all(kind: string): Resource[] {
    return this.#resources.filter((each) => each.kind === kind && each.name);
  }
}

function aboutService({ namespace, node }: Resource): string {
  return `A Service in ${namespace}${listed("the ports", words(node, "spec.ports.port"))}.`;
}

/** By the path of the place. The node is the mapping that holds its key. */
const REFERENCES: [RegExp, (names: Names, holder?: Node) => Name[]][] = [
  [/^VirtualService\.hosts$|^DestinationRule\.host$|\.(destination|mirror|egressProxy)\.host$/, (names) => names.hosts()],
  [/\.(destination|mirror|egressProxy)\.subset$/, (names, holder) => names.subsets(holder)],
  [/^VirtualService\.(.*\.)?gateways$/, (names) => names.gateways()],
  [/\.(parentRefs|targetRefs?)\.name$/, (names, holder) => names.referents(holder, "Gateway")],
  [/\.backendRefs?\.name$/, (names, holder) => names.referents(holder, "Service")],
];

/** The names that `word`, which stands in `place`, could be. */
export function namesFor(place: Place, word: Node, files: () => string[]): Name[] {
  const find = REFERENCES.find(([path]) => path.test(place.path))?.[1];
  if (!find || typeof place.type !== "string") return [];
  const unique = new Map<string, Name>();
  for (const name of find(new Names(files(), place.resource), word.parent?.parent)) {
    if (!unique.has(name.text)) unique.set(name.text, name);
  }
  return [...unique.values()];
}
