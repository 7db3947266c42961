version: 1
title: The order of a push
notes: Clusters arrive before routes, also when both are being removed.
panels: [editor, chain, config, request]
files:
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
  - name: routes.yaml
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
  - name: subsets.yaml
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
  - *service
steps:
  - title: One change, four updates
    text: |
      `kubectl apply` changes no proxy. istiod hears of it, waits 100 ms for more, then **pushes**
      down one stream, always in this order:

      1. clusters (CDS)
      2. their endpoints (EDS)
      3. listeners (LDS)
      4. routes (RDS)

      Here requests flow while one `apply` retunes the clusters and moves the route from v2 to v1.
      Find the four updates, each with its **ACK**: the proxy's "accepted".
    show: rollout
    rollout:
      until: 1s
      steps:
        - {at: 300ms, apply: [routes.yaml, subsets.yaml]}
    send:
      - {url: "http://reviews:9080/", expect: {statuses: [200]}}

  - title: Retire v2
    text: |
      That order sends what is pointed at before what points at it, which suits adding things.

      Now the route still goes to v2, and you retire it. One `apply` moves the route to v1 and drops
      the subset v2. The route's file comes first on the command line. Both the old and the new YAML
      are correct. What do requests get meanwhile?
    files:
      - *to-v1
      - name: subsets.yaml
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
    rollout:
      until: 1s
      steps:
        - {at: 300ms, apply: [routes.yaml, subsets.yaml]}
    predict:
      request: {url: "http://reviews:9080/"}
      choices:
        - text: A 200, every one
          expect: {statuses: [200]}
        - text: A few get a 503
          expect: {statuses: [200, 503], flags: [NC]}
        - text: A few get a 404
          expect: {statuses: [200, 404]}
    solution:
      text: |
        Both files land in one push, so their order is lost. CDS comes first and takes the cluster
        v2 away. Until RDS arrives, the old route points at nothing: 503 with the flag NC, no such
        cluster.

  - title: See the gap
    text: |
      Find the failed requests in the strip. They begin when the proxy applies CDS and end when it
      applies RDS. Open one: it took the old route, to a cluster that had just gone.

      A removal is safe only in reverse, route first and cluster after. istiod never reverses a
      push, so that takes **two changes**.
    show: rollout
    rollout:
      until: 1s
      steps:
        - {at: 300ms, apply: [routes.yaml, subsets.yaml]}
    send:
      - {url: "http://reviews:9080/", expect: {statuses: [200, 503], flags: [NC]}}

  - title: Remove it safely
    text: |
      A pipeline applies `first.yaml`, waits half a second, and applies `second.yaml`. As it stands,
      that is worse than doing both at once.

      Rearrange the two files so that all traffic ends up on v1 and no request fails.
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
              - destination: {host: reviews, subset: v1}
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
      - {url: "http://reviews:9080/", expect: {status: 200, cluster: "outbound|9080|v1|reviews.default.svc.cluster.local"}}
    hint: Which of the two resources refers to the other?
    solution:
      text: |
        The VirtualService goes first. Once every proxy has the new route, nothing uses the subset
        v2, and it can go. In a cluster, wait until `istioctl proxy-status` shows every proxy as
        SYNCED.
      files:
        - name: first.yaml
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
        - name: second.yaml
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
