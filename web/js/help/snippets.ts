/** Common rules, ready to fill in. Tab goes from one `${placeholder}` to the next. */

export interface Snippet {
  label: string;
  /** The path of the list that it is an item of; empty for a whole resource. */
  path: string;
  lines: string[];
}

const TO_HOST = ["route:", "- destination: {host: ${reviews}}"];
const TO_SUBSET = ["route:", "- destination: {host: ${reviews}, subset: ${v2}}"];

function resource(kind: string, group: string, name: string, spec: string[]): Snippet {
  const head = [`apiVersion: ${group}/v1`, `kind: ${kind}`, "metadata:", `  name: \${${name}}`, "spec:"];
  return { label: kind, path: "", lines: [...head, ...spec.map((line) => `  ${line}`)] };
}

const within = (path: string) => (label: string, ...lines: string[]): Snippet => ({ label, path, lines });
const http = within("VirtualService.http");
const httpRoute = within("HTTPRoute.rules");
const access = within("AuthorizationPolicy.rules");

/** As CodeMirror reads it, to which a bare `${90}` is a position. Equal placeholders change together. */
export function template(lines: string[], newline: string): string {
  const placeholder = /\$\{([^}]*)\}/g;
  const text = lines.join(newline);
  const all = Array.from(text.matchAll(placeholder), ([, name]) => name);
  return text.replace(placeholder, (_, name: string) => `\${${all.indexOf(name) + 1}:${name}}`);
}

export const SNIPPETS: Snippet[] = [
  http("route by path", "match:", "- uri: {prefix: ${/api}}", ...TO_SUBSET),
  http("route by header", "match:", "- headers:", "    ${end-user}: {exact: ${jason}}", ...TO_SUBSET),
  http(
    "split by weight",
    "route:",
    "- destination: {host: ${reviews}, subset: ${v1}}",
    "  weight: ${90}",
    "- destination: {host: ${reviews}, subset: ${v2}}",
    "  weight: ${10}",
  ),
  http("retry with a timeout", ...TO_HOST, "timeout: ${5s}", "retries: {attempts: ${3}, perTryTimeout: ${1s}, retryOn: ${5xx}}"),
  http("rewrite a prefix", "match:", "- uri: {prefix: ${/old/}}", "rewrite: {uri: ${/new/}}", ...TO_HOST),
  http("redirect a path", "match:", "- uri: {exact: ${/old}}", "redirect: {uri: ${/new}}"),
  http("delay some requests", "fault:", "  delay: {fixedDelay: ${2s}, percentage: {value: ${10}}}", ...TO_HOST),
  http("fail some requests", "fault:", "  abort: {httpStatus: ${503}, percentage: {value: ${10}}}", ...TO_HOST),
  http("mirror requests", ...TO_HOST, "mirror: {host: ${reviews}, subset: ${v2}}"),
  within("DestinationRule.subsets")("subset by version", "name: ${v1}", "labels: {version: ${v1}}"),
  httpRoute("route by path", "matches:", "- path: {type: PathPrefix, value: ${/api}}", "backendRefs:", "- {name: ${reviews}, port: ${80}}"),
  httpRoute(
    "split by weight",
    "backendRefs:",
    "- {name: ${reviews-v1}, port: ${80}, weight: ${90}}",
    "- {name: ${reviews-v2}, port: ${80}, weight: ${10}}",
  ),
  access("from a namespace", "from:", "- source: {namespaces: [${default}]}"),
  access("to a method and path", "to:", "- operation: {methods: [${GET}], paths: [${/api/*}]}"),
  resource("VirtualService", "networking.istio.io", "reviews", ["hosts: [${reviews}]", "http:", "- route:", "  - destination: {host: ${reviews}}"]),
  resource("DestinationRule", "networking.istio.io", "reviews", ["host: ${reviews}", "subsets:", "- name: ${v1}", "  labels: {version: ${v1}}"]),
  resource("Gateway", "networking.istio.io", "ingress", [
    "selector: {istio: ingressgateway}",
    "servers:",
    "- port: {number: 80, name: http, protocol: HTTP}",
    "  hosts: [${shop.example.com}]",
  ]),
  resource("PeerAuthentication", "security.istio.io", "default", ["mtls: {mode: ${STRICT}}"]),
  resource("AuthorizationPolicy", "security.istio.io", "reviews", [
    "selector: {matchLabels: {app: ${reviews}}}",
    "action: ALLOW",
    "rules:",
    "- from:",
    "  - source: {namespaces: [${default}]}",
  ]),
];
