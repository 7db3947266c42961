version: 1
title: Why does a browser get 404 when curl does not?
notes: >-
  Two Gateways share one certificate, so a browser reuses its connection to `shop` for `blog`. The
  server name of the connection picks the route table, and the table of `shop` knows no `blog`.
  The last request does the same: SNI `shop`, Host `blog`. Use one server for `*.example.com`, or
  a certificate for each host.
files:
  - name: mesh.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: Gateway
      metadata:
        name: shop
      spec:
        selector: {istio: ingressgateway}
        servers:
        - port: {number: 443, name: shop, protocol: HTTPS}
          hosts: [shop.example.com]
          tls: {mode: SIMPLE, credentialName: wildcard-cert}
      ---
      apiVersion: networking.istio.io/v1
      kind: Gateway
      metadata:
        name: blog
      spec:
        selector: {istio: ingressgateway}
        servers:
        - port: {number: 443, name: blog, protocol: HTTPS}
          hosts: [blog.example.com]
          tls: {mode: SIMPLE, credentialName: wildcard-cert}
      ---
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: shop
      spec:
        hosts: [shop.example.com]
        gateways: [shop]
        http:
        - name: shop
          route: [{destination: {host: shop}}]
      ---
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: blog
      spec:
        hosts: [blog.example.com]
        gateways: [blog]
        http:
        - name: blog
          route: [{destination: {host: blog}}]
requests:
  - url: https://blog.example.com/
    expect: {status: 200}
  - url: https://blog.example.com/
    sni: shop.example.com
    expect: {status: 404, flags: NR}
