version: 1
title: Why does HTTPS fail with filter_chain_not_found?
notes: >-
  The gateway picks a certificate by the server name in the TLS handshake (SNI), before it can
  read the Host header. A load balancer or a client that calls by address sends another name, or
  none. The last request has the right Host and the wrong SNI: the trace says why each filter
  chain was dropped.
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
        - port: {number: 443, name: https, protocol: HTTPS}
          hosts: [shop.example.com]
          tls: {mode: SIMPLE, credentialName: shop-cert}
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
requests:
  - url: https://shop.example.com/
    expect: {status: 200}
  - url: https://shop.example.com/
    sni: lb.example.net
    expect: {status: 0, flags: NR}
