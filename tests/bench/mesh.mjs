/** A mesh in which each service has three pods, two subsets and three rules. */

const address = (base, number) => `10.${base}.${1 + (number >> 8)}.${number & 255}`;

function resource(apiVersion, kind, name, namespace, rest) {
  return `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata:\n  name: ${name}\n  namespace: ${namespace}\n${rest}`;
}

function pod(name, namespace, app, version, number) {
  const labels = `  labels:\n    app: ${app}\n    version: ${version}\n    security.istio.io/tlsMode: istio\n`;
  const spec = `spec:\n  serviceAccountName: ${app}\n  containers:\n    - name: app\n      image: example/app\n`;
  return resource("v1", "Pod", name, namespace, `${labels}${spec}status:\n  podIP: ${address(244, number)}\n`);
}

function service(index) {
  const [app, namespace] = [`svc-${index}`, `team-${Math.floor(index / 50)}`];
  const istio = (kind, spec) => resource("networking.istio.io/v1", kind, app, namespace, `spec:\n${spec}`);
  const subset = (name) => `    - name: ${name}\n      labels:\n        version: ${name}\n`;
  const to = (name) => `        - destination: {host: ${app}, subset: ${name}}\n`;
  const rule = (name, body, route) => `    - name: ${name}\n${body}      route:\n${route}`;
  const match = (field, test) => `      match:\n        - ${field}:\n            ${test}\n`;
  const limits = "      retries: {attempts: 3, retryOn: 5xx}\n      timeout: 2s\n";
  const rules = [
    rule("beta", match("headers", 'x-beta:\n              exact: "yes"'), to("v2")),
    rule("orders", match("uri", `regex: /${app}/v[0-9]+/orders/.*`) + limits, to("v1")),
    rule("default", "", `${to("v1")}          weight: 90\n${to("v2")}          weight: 10\n`),
  ];
  const ports = `  ports:\n    - name: http\n      port: ${8080 + (index % 5)}\n`;
  const spec = `spec:\n  clusterIP: ${address(96, index)}\n  selector:\n    app: ${app}\n${ports}`;
  return [
    resource("v1", "Service", app, namespace, spec),
    istio("DestinationRule", `  host: ${app}\n  subsets:\n${subset("v1")}${subset("v2")}`),
    istio("VirtualService", `  hosts:\n    - ${app}\n  http:\n${rules.join("")}`),
    ...["v1", "v1", "v2"].map((version, at) => pod(`${app}-${at + 1}`, namespace, app, version, 3 * index + at + 1)),
  ];
}

export function mesh(services) {
  const documents = Array.from({ length: services }, (_, index) => service(index));
  return [pod("client", "default", "client", "v1", 0), ...documents.flat()].join("---\n");
}
