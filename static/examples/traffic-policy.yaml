version: 1
title: Balancing, pools and ejection
notes: >-
  A subset inherits each part of the top-level policy that it does not set. Open a cluster in
  Config, and point at a limit to see where it comes from.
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
        - route: [{destination: {host: shop, subset: sticky}}]
      ---
      apiVersion: networking.istio.io/v1
      kind: DestinationRule
      metadata:
        name: shop
      spec:
        host: shop
        trafficPolicy:
          loadBalancer: {simple: RANDOM}
          connectionPool:
            tcp: {maxConnections: 100, connectTimeout: 1s}
            http: {h2UpgradePolicy: UPGRADE}
          outlierDetection: {consecutive5xxErrors: 3, baseEjectionTime: 30s}
        subsets:
        - name: sticky
          labels: {version: v1}
          trafficPolicy:
            loadBalancer:
              consistentHash: {httpHeaderName: x-user}
requests:
  - {url: "http://shop/", headers: {x-user: ada}, count: 100, expect: {statuses: {200: 100}}}
