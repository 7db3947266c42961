version: 1
title: Why is an outside host blocked, or not blocked, by my Sidecar?
notes: >-
  A Sidecar's `egress` only limits what the proxy is told. What it does with the rest is up to
  `outboundTrafficPolicy`: ALLOW_ANY passes it through, and REGISTRY_ONLY blocks it. The
  ServiceEntry in `partners` is not imported, so its host is unknown here. Switch the mode, or
  import `partners/*`. **What applied** shows what is hidden, and by which line.
files:
  - name: mesh.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: Sidecar
      metadata:
        name: default
      spec:
        outboundTrafficPolicy: {mode: REGISTRY_ONLY}
        egress:
        - hosts: ["./*"]
      ---
      apiVersion: networking.istio.io/v1
      kind: ServiceEntry
      metadata:
        name: maps
      spec:
        hosts: [maps.example.com]
        resolution: DNS
        ports: [{number: 80, name: http, protocol: HTTP}]
      ---
      apiVersion: networking.istio.io/v1
      kind: ServiceEntry
      metadata:
        name: pay
        namespace: partners
      spec:
        hosts: [pay.example.com]
        resolution: DNS
        ports: [{number: 80, name: http, protocol: HTTP}]
from: default/client
view: {tab: applied}
requests:
  - url: http://maps.example.com/
    expect: {status: 200}
  - url: http://pay.example.com/
    expect: {status: 502}
