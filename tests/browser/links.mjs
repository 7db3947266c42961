/** Scenarios and permalinks, written from the format's description and not by the product. */

import { deflateRawSync, inflateRawSync } from "node:zlib";

export function encode(scenario) {
  return `v1.${deflateRawSync(JSON.stringify(scenario)).toString("base64url")}`;
}

/** Takes a link, or any text that holds one. */
export function decode(text) {
  const [, packed] = text.match(/\bv1\.([\w-]{20,})/);
  return JSON.parse(inflateRawSync(Buffer.from(packed, "base64url")));
}

/** One rule, whose name tells in a verdict which YAML is running. */
export function yaml(route) {
  return `apiVersion: networking.istio.io/v1
kind: VirtualService
metadata:
  name: shop
spec:
  hosts: [shop]
  http:
  - name: ${route}
    route:
    - destination: {host: shop}
`;
}

export function scenario(route, more = {}) {
  const files = [{ name: "shop.yaml", text: yaml(route) }];
  return { version: 1, title: `Shop ${route}`, files, requests: [{ url: "http://shop/" }], ...more };
}
