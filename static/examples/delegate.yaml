version: 1
title: A VirtualService that delegates
notes: >-
  `shop` hands `/cart` to the rules of `cart`. istiod joins each of their matches to the root's.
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
        - name: cart
          match: [{uri: {prefix: /cart}}]
          delegate: {name: cart}
        - name: home
          route: [{destination: {host: shop}}]
      ---
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: cart
      spec:
        http:
        - name: pay
          match: [{uri: {prefix: /cart/pay}}]
          route: [{destination: {host: till}}]
        - name: view
          route: [{destination: {host: cart}}]
requests:
  - {url: "http://shop/cart/pay", expect: {route: cart-pay}}
