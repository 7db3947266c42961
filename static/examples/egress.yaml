version: 1
title: Outside hosts and a Sidecar's scope
notes: >-
  The app speaks plain HTTP to `api.example.com`, and its sidecar starts TLS. The Sidecar resource
  blocks hosts that the registry does not have.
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
        - {name: http, number: 80, protocol: HTTP, targetPort: 443}
      ---
      apiVersion: networking.istio.io/v1
      kind: DestinationRule
      metadata:
        name: api
      spec:
        host: api.example.com
        trafficPolicy:
          tls: {mode: SIMPLE, sni: api.example.com}
      ---
      apiVersion: networking.istio.io/v1
      kind: Sidecar
      metadata:
        name: default
      spec:
        egress:
        - hosts: ["./*"]
        outboundTrafficPolicy: {mode: REGISTRY_ONLY}
requests:
  - {url: "http://other.example.com/", expect: {status: 502}}
  - {url: "http://api.example.com/", expect: {status: 200, app: "203.0.113.10:443"}}
