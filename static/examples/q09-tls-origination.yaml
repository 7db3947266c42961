version: 1
title: Why does TLS origination fail with WRONG_VERSION_NUMBER?
notes: >-
  That error means that TLS met something that is not TLS. This rule starts TLS on every port. So
  a call to port 80 sends TLS to a plain port, and an `https://` call is wrapped in TLS twice.
  Apps here take any bytes, so both seem to work: the Cluster line of each trace says what a real
  server would do. Give port 80 `targetPort: 443`, set `tls` for that port alone, and call
  `http://`.
files:
  - name: mesh.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: ServiceEntry
      metadata:
        name: api
      spec:
        hosts: [api.example.com]
        resolution: DNS
        ports:
        - {number: 80, name: http, protocol: HTTP}
        - {number: 443, name: https, protocol: HTTPS}
      ---
      apiVersion: networking.istio.io/v1
      kind: DestinationRule
      metadata:
        name: api
      spec:
        host: api.example.com
        trafficPolicy:
          tls: {mode: SIMPLE, caCertificates: /etc/ssl/certs/ca-certificates.crt}
requests:
  - url: https://api.example.com/
    expect: {cluster: outbound|443||api.example.com}
  - url: http://api.example.com/
    expect: {cluster: outbound|80||api.example.com}
