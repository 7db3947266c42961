version: 1
title: Connections that fail
notes: >-
  `till` refuses connections and `stock` resets them. The server's sidecar sees that, and the
  client's only passes its 503 on. The last request sends other bytes to a port that expects HTTP.
files:
  - name: mesh.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: DestinationRule
      metadata:
        name: till
      spec:
        host: till
      ---
      apiVersion: networking.istio.io/v1
      kind: DestinationRule
      metadata:
        name: stock
      spec:
        host: stock
upstreams:
  default/till: refuse
  default/stock: reset
requests:
  - {url: "http://till/", expect: {status: 503}}
  - {url: "http://stock/", expect: {status: 503}}
  - {url: "tcp://stock:80", expect: {status: 0}}
