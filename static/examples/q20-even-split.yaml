version: 1
title: Why do I see 50/50 when I wrote 90/10?
notes: >-
  An even split means that the weighted route was never reached, and requests were spread over all
  pods. This rule is for the gateway alone, so the client's burst takes the route `default`. Send
  a burst from the gateway to see the configured shares beside the sampled ones, or add `mesh` to
  `gateways`.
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
          hosts: ["*"]
      ---
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: reviews
      spec:
        hosts: [reviews.default.svc.cluster.local]
        gateways: [public]
        http:
        - name: canary
          route:
          - {destination: {host: reviews, subset: v1}, weight: 90}
          - {destination: {host: reviews, subset: v2}, weight: 10}
      ---
      apiVersion: networking.istio.io/v1
      kind: DestinationRule
      metadata:
        name: reviews
      spec:
        host: reviews
        subsets:
        - {name: v1, labels: {version: v1}}
        - {name: v2, labels: {version: v2}}
from: default/client
requests:
  - url: http://reviews.default.svc.cluster.local/
    from: istio-system/istio-ingressgateway
    count: 200
    expect: {statuses: {200: 200}}
  - url: http://reviews/
    count: 200
    expect: {statuses: {200: 200}}
