version: 1
title: A canary with a mirror
notes: >-
  One request in ten goes to v2. v3 gets a copy of each, and its answers are thrown away.
files:
  - name: mesh.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: shop
      spec:
        hosts: [shop]
        http:
        - name: canary
          route:
          - destination: {host: shop, subset: v1}
            weight: 90
          - destination: {host: shop, subset: v2}
            weight: 10
          mirror: {host: shop, subset: v3}
      ---
      apiVersion: networking.istio.io/v1
      kind: DestinationRule
      metadata:
        name: shop
      spec:
        host: shop
        subsets:
        - {name: v1, labels: {version: v1}}
        - {name: v2, labels: {version: v2}}
        - {name: v3, labels: {version: v3}}
requests:
  - {url: "http://shop/", count: 1000, expect: {statuses: {200: 1000}}}
