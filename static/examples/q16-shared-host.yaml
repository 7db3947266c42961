version: 1
title: Which of two VirtualServices for one host wins?
notes: >-
  A sidecar follows the oldest alone. A gateway merges them, oldest first, and moves catch-alls to
  the end. So `/cart` reaches the cart through the gateway, and not from a pod. **What applied**
  shows each one's fate on the sender's proxy. Swap the two `creationTimestamp`s to see the other
  win.
files:
  - name: mesh.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: Gateway
      metadata:
        name: public
      spec:
        selector: {istio: ingressgateway}
        servers:
        - port: {number: 80, name: http, protocol: HTTP}
          hosts: ["*"]
      ---
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: web
        creationTimestamp: "2026-01-01T00:00:00Z"
      spec:
        hosts: [web.default.svc.cluster.local]
        gateways: [public, mesh]
        http:
        - name: web
          route: [{destination: {host: web}}]
      ---
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: cart
        creationTimestamp: "2026-01-02T00:00:00Z"
      spec:
        hosts: [web.default.svc.cluster.local]
        gateways: [public, mesh]
        http:
        - name: cart
          match: [{uri: {prefix: /cart}}]
          route: [{destination: {host: cart}}]
view: {tab: applied}
requests:
  - url: http://web.default.svc.cluster.local/cart
    from: istio-system/istio-ingressgateway
    expect: {route: cart}
  - url: http://web/cart
    expect: {route: web}
