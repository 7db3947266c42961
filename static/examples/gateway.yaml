version: 1
title: An ingress gateway
notes: |
  One Gateway redirects HTTP to HTTPS, ends TLS for the shop, asks partners for a certificate, passes
  the vault's TLS through unread, and forwards a TCP port. Requests come from outside the cluster.
files:
  - name: gateway.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: Gateway
      metadata:
        name: public
      spec:
        selector:
          istio: ingressgateway
        servers:
        - port: {number: 80, name: http, protocol: HTTP}
          hosts: [shop.example.com]
          tls:
            httpsRedirect: true
        - port: {number: 443, name: shop, protocol: HTTPS}
          hosts: [shop.example.com]
          tls:
            mode: SIMPLE
            credentialName: shop-cert
            minProtocolVersion: TLSV1_3
        - port: {number: 443, name: partners, protocol: HTTPS}
          hosts: [partners.example.com]
          tls:
            mode: MUTUAL
            credentialName: partners-cert
            subjectAltNames: [spiffe://example.net/billing]
        - port: {number: 443, name: vault, protocol: TLS}
          hosts: [vault.example.com]
          tls:
            mode: PASSTHROUGH
        - port: {number: 31400, name: ledger, protocol: TCP}
          hosts: [ledger.example.com]
  - name: routes.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: shop
      spec:
        hosts: [shop.example.com, partners.example.com]
        gateways: [public]
        http:
        - name: web
          route:
          - destination: {host: web}
      ---
      # A gateway merges the VirtualServices of a host, and moves their catch-alls to the end.
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: shop-cart
      spec:
        hosts: [shop.example.com]
        gateways: [public]
        http:
        - name: cart
          match:
          - uri: {prefix: /cart}
          route:
          - destination: {host: cart}
      ---
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: streams
      spec:
        hosts: [vault.example.com, ledger.example.com]
        gateways: [public]
        tls:
        - match:
          - sniHosts: [vault.example.com]
          route:
          - destination: {host: vault, port: {number: 8200}}
        tcp:
        - route:
          - destination: {host: ledger, port: {number: 7000}}
requests:
  - url: http://shop.example.com/
    expect: {status: 301}
  - url: https://shop.example.com/
    expect: {status: 200, route: web}
  - url: https://partners.example.com/
    expect: {status: 0}
  - url: https://partners.example.com/
    cert: spiffe://example.net/billing
    expect: {status: 200, route: web}
  - url: https://partners.example.com/
    sni: shop.example.com
    expect: {status: 404}
  - url: https://vault.example.com/
    expect: {status: 200, cluster: outbound|8200||vault.default.svc.cluster.local}
  - url: tcp://ledger.example.com:31400
    expect: {cluster: outbound|7000||ledger.default.svc.cluster.local}
  - url: https://shop.example.com/cart
    expect: {status: 200, route: cart}
