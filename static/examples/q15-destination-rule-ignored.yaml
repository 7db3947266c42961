version: 1
title: Why is my DestinationRule ignored, although its host is in full?
notes: >-
  istiod looks for a host's DestinationRule in the client's namespace, then the Service's, then
  the root namespace, and stops at the first that has one exported to the client. The client's own
  small rule hides the owner's, subsets and all. A rule in any other namespace never counts.
  **What applied** names the winner and the losers.
files:
  - name: mesh.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: reviews
        namespace: shop
      spec:
        hosts: [reviews.shop.svc.cluster.local]
        http:
        - name: all
          route: [{destination: {host: reviews.shop.svc.cluster.local, subset: v1}}]
      ---
      apiVersion: networking.istio.io/v1
      kind: DestinationRule
      metadata:
        name: owner
        namespace: shop
      spec:
        host: reviews.shop.svc.cluster.local
        subsets:
        - {name: v1, labels: {version: v1}}
      ---
      apiVersion: networking.istio.io/v1
      kind: DestinationRule
      metadata:
        name: tuning
      spec:
        host: reviews.shop.svc.cluster.local
        trafficPolicy:
          loadBalancer: {simple: RANDOM}
      ---
      apiVersion: networking.istio.io/v1
      kind: DestinationRule
      metadata:
        name: stray
        namespace: ops
      spec:
        host: reviews.shop.svc.cluster.local
        trafficPolicy:
          loadBalancer: {simple: ROUND_ROBIN}
from: default/client
view: {tab: applied}
requests:
  - url: http://reviews.shop/
    from: shop/client
    expect: {status: 200}
  - url: http://reviews.shop/
    expect: {status: 503, flags: NC}
