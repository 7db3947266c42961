version: 1
title: Every kind of match
notes: >-
  Each rule tests one part of the request. Pick a request below to see which condition decides it.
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
        - name: by-path
          match:
          - uri: {regex: "/items/[0-9]+"}
          route: [{destination: {host: shop, subset: v2}}]
        - name: by-header
          match:
          - headers: {x-beta: {exact: "on"}}
          route: [{destination: {host: shop, subset: v2}}]
        - name: by-query
          match:
          - queryParams: {preview: {exact: "1"}}
          route: [{destination: {host: shop, subset: v2}}]
        - name: by-sender
          match:
          - sourceLabels: {app: admin}
          route: [{destination: {host: shop, subset: v2}}]
        - name: anonymous-posts
          match:
          - method: {exact: POST}
            withoutHeaders: {x-user: {regex: ".+"}}
          route: [{destination: {host: shop, subset: v2}}]
        - name: the-rest
          route: [{destination: {host: shop, subset: v1}}]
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
requests:
  - {url: "http://shop/items/42", expect: {route: by-path}}
  - {url: "http://shop/", headers: {x-beta: "on"}, expect: {route: by-header}}
  - {url: "http://shop/?preview=1", expect: {route: by-query}}
  - {url: "http://shop/", method: POST, expect: {route: anonymous-posts}}
  - {url: "http://shop/items/new", expect: {route: the-rest}}
