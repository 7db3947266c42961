version: 1
title: Which policy gave me 403 RBAC?
notes: >-
  The server's sidecar decides, in a fixed order: CUSTOM, then DENY, then ALLOW. A DENY that
  matches ends it. Once any ALLOW policy selects the pod, a request that matches none is refused
  too, and no policy is named in the log. The server's hop in the trace shows the caller's
  identity, and the rule that decided.
files:
  - name: mesh.yaml
    text: |
      apiVersion: security.istio.io/v1
      kind: AuthorizationPolicy
      metadata:
        name: no-admin
      spec:
        selector:
          matchLabels: {app: shop}
        action: DENY
        rules:
        - to: [{operation: {paths: [/admin*], ports: ["80"]}}]
      ---
      apiVersion: security.istio.io/v1
      kind: AuthorizationPolicy
      metadata:
        name: readers
      spec:
        selector:
          matchLabels: {app: shop}
        rules:
        - from: [{source: {namespaces: [default]}}]
          to: [{operation: {methods: [GET]}}]
      ---
      apiVersion: v1
      kind: Service
      metadata:
        name: shop
      spec:
        selector: {app: shop}
        ports:
        - {name: http, port: 80}
view: {hop: 1}
requests:
  - url: http://shop/
    expect: {status: 200}
  - url: http://shop/
    method: POST
    expect: {status: 403}
  - url: http://shop/admin
    expect: {status: 403}
