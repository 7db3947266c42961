version: 1
title: Why do I get 404 once the host is a real name?
notes: >-
  With `*`, any Host header fits. With a real name, a request to the gateway's address fits no
  virtual host, and no route is even tried. The trace shows the host that was sent, whose port a
  gateway ignores, beside the domains that exist. The second request gets a different 404: its
  host is known, but no route takes its path.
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
          hosts: [shop.example.com]
      ---
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: shop
      spec:
        hosts: [shop.example.com]
        gateways: [public]
        http:
        - name: cart
          match: [{uri: {prefix: /cart}}]
          route: [{destination: {host: cart}}]
requests:
  - url: http://shop.example.com/cart
    expect: {status: 200}
  - url: http://shop.example.com/
    expect: {status: 404, flags: NR}
  - url: http://shop.example.com/cart
    headers: {host: "192.0.2.1:31380"}
    expect: {status: 404, flags: NR}
