version: 1
title: Why is my http rule ignored on port 443?
notes: >-
  The app encrypts the request, so its sidecar sees only the server name. On an HTTPS or TLS port
  only `tls` rules count, on a TCP port `tcp` rules, and on an HTTP port `http` rules. **What
  applied** says which for each port. To route by path, call `http://` and let the sidecar start
  the TLS.
files:
  - name: mesh.yaml
    text: |
      apiVersion: v1
      kind: Service
      metadata:
        name: api
      spec:
        selector: {app: api}
        ports:
        - {name: http, port: 80}
        - {name: https, port: 443}
      ---
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: api
      spec:
        hosts: [api]
        http:
        - name: closed
          directResponse: {status: 403}
view: {tab: applied}
requests:
  - url: http://api/admin
    expect: {status: 403}
  - url: https://api/admin
    expect: {status: 200}
