version: 1
title: An HTTPRoute on a Gateway
notes: |
  Istio deploys a pod for the Gateway, and sorts the rules so that the most specific is first.
  Delete the ReferenceGrant, and `/pay` fails with a 500: its backend is in another namespace.
from: default/edge-istio
files:
  - name: mesh.yaml
    text: |
      apiVersion: gateway.networking.k8s.io/v1
      kind: Gateway
      metadata:
        name: edge
      spec:
        gatewayClassName: istio
        listeners:
        - {name: http, port: 80, protocol: HTTP, hostname: "*.example.com"}
      ---
      apiVersion: gateway.networking.k8s.io/v1
      kind: HTTPRoute
      metadata:
        name: shop
      spec:
        parentRefs:
        - name: edge
        hostnames: [shop.example.com]
        rules:
        - name: home
          backendRefs:
          - {name: shop, port: 8080, weight: 9}
          - {name: shop-canary, port: 8080, weight: 1}
        - name: cart
          matches:
          - path: {type: PathPrefix, value: /cart}
          filters:
          - type: URLRewrite
            urlRewrite:
              path: {type: ReplacePrefixMatch, replacePrefixMatch: /v2}
          timeouts: {request: 2s}
          backendRefs:
          - {name: cart, port: 8080}
        - name: old
          matches:
          - path: {type: Exact, value: /basket}
          filters:
          - type: RequestRedirect
            requestRedirect:
              path: {type: ReplaceFullPath, replaceFullPath: /cart}
        - name: pay
          matches:
          - path: {type: PathPrefix, value: /pay}
          backendRefs:
          - {name: till, namespace: billing, port: 8080}
      ---
      apiVersion: gateway.networking.k8s.io/v1
      kind: ReferenceGrant
      metadata:
        name: shop
        namespace: billing
      spec:
        from: [{group: gateway.networking.k8s.io, kind: HTTPRoute, namespace: default}]
        to: [{group: "", kind: Service}]
requests:
  - {url: "http://shop.example.com/basket", expect: {status: 302}}
  - {url: "http://shop.example.com/pay", expect: {status: 200, route: pay}}
  - {url: "http://shop.example.com/cartoons", expect: {status: 200, route: home}}
  - {url: "http://shop.example.com/cart/items", expect: {status: 200, route: cart}}
