version: 1
title: Are my conditions AND or OR, and why did the earlier rule win?
notes: >-
  Conditions in one item of `match` must all hold, and any one item is enough: each dash makes an
  Envoy route. Routes are tried in order, and the first match wins, however specific a later one
  is. The second dash here sends all of Alice's requests to `v2`. Remove it, and both conditions
  must hold. The trace judges every route.
files:
  - name: mesh.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: notes
      spec:
        hosts: [notes]
        http:
        - name: preview
          match:
          - headers: {x-user: {exact: alice}}
          - uri: {prefix: /preview}
          route: [{destination: {host: notes, subset: v2}}]
        - name: stable
          match: [{uri: {prefix: /stable}}]
          route: [{destination: {host: notes, subset: v1}}]
      ---
      apiVersion: networking.istio.io/v1
      kind: DestinationRule
      metadata:
        name: notes
      spec:
        host: notes
        subsets:
        - {name: v1, labels: {version: v1}}
        - {name: v2, labels: {version: v2}}
requests:
  - url: http://notes/stable
    expect: {route: stable}
  - url: http://notes/preview
    expect: {route: preview}
  - url: http://notes/stable
    headers: {x-user: alice}
    expect: {route: preview}
