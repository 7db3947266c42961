version: 1
title: A new subset, and a moment of 503s
notes: A cluster takes no request until it has its endpoints, and the route does not wait.
panels: [editor, chain, config, request]
files:
  - &to-v2
    name: routes.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: reviews
      spec:
        hosts:
        - reviews
        http:
        - route:
          - destination: {host: reviews, subset: v2}
  - &both
    name: subsets.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: DestinationRule
      metadata:
        name: reviews
      spec:
        host: reviews
        subsets:
        - name: v1
          labels: {version: v1}
        - name: v2
          labels: {version: v2}
  - &service
    name: service.yaml
    text: |
      apiVersion: v1
      kind: Service
      metadata:
        name: reviews
      spec:
        selector: {app: reviews}
        ports:
        - {name: http, port: 9080}
baseline:
  - &to-v1
    name: routes.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: reviews
      spec:
        hosts:
        - reviews
        http:
        - route:
          - destination: {host: reviews, subset: v1}
  - &only-v1
    name: subsets.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: DestinationRule
      metadata:
        name: reviews
      spec:
        host: reviews
        subsets:
        - name: v1
          labels: {version: v1}
  - *service
steps:
  - title: Release v2
    text: |
      All traffic goes to v1, and the pods of v2 are running and ready. One `kubectl apply` adds the
      subset v2 and moves the route to it.

      istiod sends clusters before routes, so the cluster is there when the route arrives. Requests
      flow all the while. What do they get?
    rollout:
      until: 1s
      steps:
        - {at: 300ms, apply: [subsets.yaml, routes.yaml]}
    predict:
      request: {url: "http://reviews:9080/"}
      choices:
        - text: A 200, every one
          expect: {statuses: [200]}
        - text: A few get a 503, with no healthy endpoint (UH)
          expect: {statuses: [200, 503], flags: [UH]}
        - text: A few get a 503, with no such cluster (NC)
          expect: {statuses: [200, 503], flags: [NC]}
    solution:
      text: |
        The cluster has arrived, but it is **warming**: it waits for its endpoints. Until they come,
        routes cannot see it at all, so the flag is NC and not UH.

  - title: Why it warms
    text: |
      A push holds endpoints only for clusters that the proxy already knows. It learns of v2 from
      CDS, and must then **ask** for v2's endpoints. Meanwhile RDS arrives, and takes effect at
      once.

      Find the second EDS, after RDS. The failures lie between those two, about one round trip to
      istiod. Move to that moment, and open a failed request.
    show: rollout
    rollout:
      until: 1s
      steps:
        - {at: 300ms, apply: [subsets.yaml, routes.yaml]}
    send:
      - {url: "http://reviews:9080/", expect: {statuses: [200, 503], flags: [NC]}}

  - title: A cluster that only changes
    text: |
      This time v2 has been serving all along, and the `apply` only changes how it balances load. A
      changed cluster is built anew, so it warms too. What do requests get?
    files:
      - *to-v2
      - name: subsets.yaml
        text: |
          apiVersion: networking.istio.io/v1
          kind: DestinationRule
          metadata:
            name: reviews
          spec:
            host: reviews
            trafficPolicy:
              loadBalancer: {simple: ROUND_ROBIN}
            subsets:
            - name: v1
              labels: {version: v1}
            - name: v2
              labels: {version: v2}
      - *service
    baseline:
      - *to-v2
      - *both
      - *service
    rollout:
      until: 1s
      steps:
        - {at: 300ms, apply: [subsets.yaml]}
    predict:
      request: {url: "http://reviews:9080/"}
      choices:
        - text: A 200, every one
          expect: {statuses: [200]}
        - text: A few get a 503 again
          expect: {statuses: [200, 503], flags: [NC]}
    solution:
      text: |
        Envoy keeps serving from the old version of a cluster until the new one is warm. Only a
        brand-new cluster has nothing to fall back on.

  - title: Close the window
    text: |
      Back to the release. A pipeline applies `first.yaml`, waits half a second, and applies
      `second.yaml`. Someone has put everything in the first.

      Move all traffic to v2 without failing one request.
    files:
      - name: first.yaml
        text: |
          apiVersion: networking.istio.io/v1
          kind: DestinationRule
          metadata:
            name: reviews
          spec:
            host: reviews
            subsets:
            - name: v1
              labels: {version: v1}
            - name: v2
              labels: {version: v2}
          ---
          apiVersion: networking.istio.io/v1
          kind: VirtualService
          metadata:
            name: reviews
          spec:
            hosts:
            - reviews
            http:
            - route:
              - destination: {host: reviews, subset: v2}
      - name: second.yaml
        text: |
          # Applied half a second later.
      - *service
    baseline:
      - *to-v1
      - *only-v1
      - *service
    show: rollout
    rollout:
      until: 1200ms
      steps:
        - {at: 200ms, apply: [first.yaml]}
        - {at: 700ms, apply: [second.yaml]}
    send:
      - {url: "http://reviews:9080/", expect: {statuses: [200, 503], flags: [NC]}}
    task:
      - {url: "http://reviews:9080/", expect: {statuses: [200]}}
      - {url: "http://reviews:9080/", expect: {status: 200, cluster: "outbound|9080|v2|reviews.default.svc.cluster.local"}}
    hint: A cluster can warm while no route uses it.
    solution:
      text: |
        The DestinationRule goes first, and its cluster warms while traffic stays on v1. Then the
        route finds it ready. `xdslab rollout` works out such steps for any change, and checks them
        by simulation.
      files:
        - name: first.yaml
          text: |
            apiVersion: networking.istio.io/v1
            kind: DestinationRule
            metadata:
              name: reviews
            spec:
              host: reviews
              subsets:
              - name: v1
                labels: {version: v1}
              - name: v2
                labels: {version: v2}
        - name: second.yaml
          text: |
            apiVersion: networking.istio.io/v1
            kind: VirtualService
            metadata:
              name: reviews
            spec:
              hosts:
              - reviews
              http:
              - route:
                - destination: {host: reviews, subset: v2}
        - *service
