version: 1
title: Why is my canary not sticky?
notes: >-
  There are two picks. The route rolls for a subset by weight, anew for each request. Only then
  does the hash pick a pod, within that subset. So Alice's burst lands on one pod of each version.
  To keep a user on a version, match on a header or a cookie in place of weights.
files:
  - name: mesh.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: game
      spec:
        hosts: [game]
        http:
        - name: canary
          route:
          - {destination: {host: game, subset: v1}, weight: 90}
          - {destination: {host: game, subset: v2}, weight: 10}
      ---
      apiVersion: networking.istio.io/v1
      kind: DestinationRule
      metadata:
        name: game
      spec:
        host: game
        trafficPolicy:
          loadBalancer:
            consistentHash: {httpHeaderName: x-user}
        subsets:
        - {name: v1, labels: {version: v1}}
        - {name: v2, labels: {version: v2}}
requests:
  - url: http://game/
    headers: {x-user: alice}
    expect: {status: 200}
  - url: http://game/
    headers: {x-user: alice}
    count: 200
    expect: {statuses: {200: 200}}
