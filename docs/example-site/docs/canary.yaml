version: 1
title: One request in ten
files:
  - name: reviews.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: reviews
      spec:
        hosts: [reviews]
        http:
        - name: canary
          route:
          - destination: {host: reviews, subset: current}
            weight: 90
          - destination: {host: reviews, subset: next}
            weight: 10
      ---
      apiVersion: networking.istio.io/v1
      kind: DestinationRule
      metadata:
        name: reviews
      spec:
        host: reviews
        subsets:
        - {name: current, labels: {version: v1}}
        - {name: next, labels: {version: v2}}
requests:
  - url: http://reviews/
    count: 100
