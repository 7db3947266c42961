version: 1
title: Where did my delegated route go?
notes: >-
  istiod joins each of the delegate's matches with the root's, and silently drops a rule whose
  match does not fit inside it. The delegate sees the whole path, so `/orders` can never be under
  `/v1`. Write `/v1/orders`. **What applied** shows the dropped rule, and the line that it
  conflicts with.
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
          hosts: [api.example.com]
      ---
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: root
      spec:
        hosts: [api.example.com]
        gateways: [public]
        http:
        - name: v1
          match: [{uri: {prefix: /v1}}]
          delegate: {name: team}
      ---
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: team
      spec:
        http:
        - name: orders
          match: [{uri: {prefix: /orders}}]
          route: [{destination: {host: orders}}]
        - name: status
          match: [{uri: {prefix: /v1/status}}]
          route: [{destination: {host: status}}]
view: {tab: applied}
requests:
  - url: http://api.example.com/v1/status
    expect: {status: 200}
  - url: http://api.example.com/v1/orders
    expect: {status: 404, flags: NR}
