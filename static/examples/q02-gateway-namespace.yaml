version: 1
title: Why does my VirtualService miss a Gateway in another namespace?
notes: >-
  A bare name in `gateways` is looked up in the VirtualService's own namespace, so `public` means
  `default/public`. Write `edge/public`, as `blog` does. Its host must also be among the Gateway's
  `hosts`. **What applied** shows what each entry resolved to.
files:
  - name: mesh.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: Gateway
      metadata:
        name: public
        namespace: edge
      spec:
        selector: {istio: ingressgateway}
        servers:
        - port: {number: 80, name: http, protocol: HTTP}
          hosts: ["*.example.com"]
      ---
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: shop
      spec:
        hosts: [shop.example.com]
        gateways: [public]
        http:
        - name: web
          route: [{destination: {host: web}}]
      ---
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: blog
      spec:
        hosts: [blog.example.com]
        gateways: [edge/public]
        http:
        - name: blog
          route: [{destination: {host: blog}}]
view: {tab: applied}
requests:
  - url: http://blog.example.com/
    expect: {status: 200}
  - url: http://shop.example.com/
    expect: {status: 404, flags: NR}
