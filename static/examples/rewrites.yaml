version: 1
title: Rewrites, redirects and header changes
notes: >-
  The proxy can change a request before it passes it on, or answer by itself. The trace ends with
  what the app received.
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
        - name: moved
          match: [{uri: {exact: /old}}]
          redirect: {uri: /new}
        - name: closed
          match: [{uri: {prefix: /admin}}]
          directResponse: {status: 403, body: {string: Closed}}
        - name: items
          match: [{uri: {prefix: /i/}}]
          rewrite:
            uriRegexRewrite: {match: "^/i/([0-9]+)$", rewrite: '/items?id=\1'}
          route: [{destination: {host: shop}}]
        - name: api
          match: [{uri: {prefix: /api/}}]
          rewrite: {uri: /v2/, authority: api.internal}
          headers:
            request: {set: {x-via: mesh}}
            response: {remove: [x-powered-by]}
          corsPolicy:
            allowOrigins: [{exact: "https://shop.example"}]
            allowMethods: [GET]
          route: [{destination: {host: shop}}]
requests:
  - {url: "http://shop/old", expect: {status: 301}}
  - {url: "http://shop/admin", expect: {status: 403, body: Closed}}
  - {url: "http://shop/i/7", expect: {route: items}}
  - {url: "http://shop/api/cart", expect: {upstream: {path: /v2/cart, authority: api.internal}}}
