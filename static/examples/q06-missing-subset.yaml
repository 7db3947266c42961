version: 1
title: Why do I get 503 NC after routing to a subset?
notes: >-
  A route names a cluster by host, port and subset, and istiod does not check that it exists. Only
  a DestinationRule makes a subset's cluster, and this one has no `v2`. The chain shows the broken
  edge, and the verdict says which of the three is at fault. Add the subset before the route that
  uses it.
files:
  - name: mesh.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: reviews
      spec:
        hosts: [reviews]
        http:
        - name: new
          match: [{uri: {prefix: /new}}]
          route: [{destination: {host: reviews, subset: v2}}]
        - name: rest
          route: [{destination: {host: reviews, subset: v1}}]
      ---
      apiVersion: networking.istio.io/v1
      kind: DestinationRule
      metadata:
        name: reviews
      spec:
        host: reviews
        subsets:
        - {name: v1, labels: {version: v1}}
requests:
  - url: http://reviews/
    expect: {status: 200}
  - url: http://reviews/new
    expect: {status: 503, flags: NC}
