version: 1
title: Policies, tokens and an outside authorizer
notes: >-
  The sidecar of `shop` asks the provider about `/pay`, verifies any token, and then tries DENY and ALLOW.
  A request's `claims` are taken as verified. The provider answers as its app is set to.
files:
  - name: policies.yaml
    text: |
      apiVersion: security.istio.io/v1
      kind: RequestAuthentication
      metadata:
        name: login
      spec:
        selector: {matchLabels: {app: shop}}
        jwtRules:
        - issuer: https://login.example
          jwksUri: https://login.example/keys
          outputClaimToHeaders: [{header: x-user, claim: sub}]
      ---
      apiVersion: security.istio.io/v1
      kind: AuthorizationPolicy
      metadata:
        name: visitors
      spec:
        selector: {matchLabels: {app: shop}}
        rules:
        - from: [{source: {namespaces: [default]}}]
          to: [{operation: {paths: [/, /pay]}}]
        - when: [{key: "request.auth.claims[groups]", values: [staff]}]
      ---
      apiVersion: security.istio.io/v1
      kind: AuthorizationPolicy
      metadata:
        name: no-deleting
      spec:
        action: DENY
        rules:
        - to: [{operation: {methods: [DELETE]}}]
      ---
      apiVersion: security.istio.io/v1
      kind: AuthorizationPolicy
      metadata:
        name: payments
      spec:
        selector: {matchLabels: {app: shop}}
        action: CUSTOM
        provider: {name: fraud-check}
        rules:
        - to: [{operation: {paths: [/pay]}}]
  - name: cluster.yaml
    text: |
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: istio, namespace: istio-system}
      data:
        mesh: |
          extensionProviders:
          - name: fraud-check
            envoyExtAuthzHttp: {service: fraud.default.svc.cluster.local, port: 80}
      ---
      apiVersion: v1
      kind: Service
      metadata: {name: shop}
      spec: {selector: {app: shop}, ports: [{name: http, port: 80}]}
      ---
      apiVersion: v1
      kind: Service
      metadata: {name: fraud}
      spec: {selector: {app: fraud}, ports: [{name: http, port: 80}]}
upstreams:
  default/fraud: status:402
requests:
  - {url: "http://shop/", expect: {status: 200}}
  - {url: "http://shop/pay", expect: {status: 402}}
  - {url: "http://shop/", method: DELETE, expect: {status: 403}}
  - url: http://shop/orders
    claims: {iss: "https://login.example", sub: maria, groups: [staff]}
    expect: {status: 200}
  - url: http://shop/orders
    claims: {iss: "https://elsewhere.example", sub: maria, groups: [staff]}
    expect: {status: 401}
  - {url: "http://shop/orders", expect: {status: 403}}
