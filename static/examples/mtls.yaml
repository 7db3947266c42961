version: 1
title: Who accepts plaintext
notes: >-
  The namespace is STRICT, with an exception for one port of `shop`. `legacy` has no sidecar.
  The Sidecar sends what reaches port 8080 on to an app that listens only on localhost.
from: default/client
files:
  - name: mesh.yaml
    text: |
      apiVersion: security.istio.io/v1
      kind: PeerAuthentication
      metadata: {name: default}
      spec:
        mtls: {mode: STRICT}
      ---
      apiVersion: security.istio.io/v1
      kind: PeerAuthentication
      metadata: {name: shop}
      spec:
        selector: {matchLabels: {app: shop}}
        portLevelMtls:
          "9090": {mode: DISABLE}
      ---
      apiVersion: networking.istio.io/v1
      kind: Sidecar
      metadata: {name: shop}
      spec:
        workloadSelector: {labels: {app: shop}}
        inboundConnectionPool: {http: {http1MaxPendingRequests: 100}}
        ingress:
        - port: {number: 8080, name: http, protocol: HTTP}
          defaultEndpoint: 127.0.0.1:3000
        - port: {number: 9090, name: http-metrics, protocol: HTTP}
      ---
      apiVersion: v1
      kind: Service
      metadata: {name: shop}
      spec:
        selector: {app: shop}
        ports:
        - {name: http, port: 80, targetPort: 8080}
        - {name: http-metrics, port: 9090}
      ---
      apiVersion: v1
      kind: Pod
      metadata: {name: shop, labels: {app: shop}}
      spec:
        containers:
        - {name: app, ports: [{containerPort: 3000}, {containerPort: 9090}]}
      ---
      apiVersion: v1
      kind: Pod
      metadata: {name: client}
      spec: {containers: [{name: app}]}
      ---
      apiVersion: v1
      kind: Pod
      metadata: {name: legacy, labels: {sidecar.istio.io/inject: "false"}}
      spec: {containers: [{name: app}]}
requests:
  - {url: "http://shop/", expect: {status: 200}}
  - {url: "http://shop:9090/metrics", expect: {status: 200}}
  - {url: "http://shop:9090/metrics", from: default/legacy, expect: {status: 200}}
  - {url: "http://shop/", from: default/legacy, expect: {status: 0, flags: NR}}
