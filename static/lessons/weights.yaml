version: 1
title: Weights are dice
notes: Why 75/25 is seldom 30 and 10, and how a 1% canary can stay out of sight.
# With this seed, both predictions come out the likely way.
seed: 10
panels: [editor, chain, request]
files:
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
        - name: split
          route:
          - destination:
              host: reviews
              subset: v1
            weight: 75
          - destination:
              host: reviews
              subset: v2
            weight: 25
  - &service
    name: service.yaml
    text: |
      apiVersion: v1
      kind: Service
      metadata:
        name: reviews
      spec:
        selector:
          app: reviews
        ports:
        - name: http
          port: 9080
      ---
      apiVersion: networking.istio.io/v1
      kind: DestinationRule
      metadata:
        name: reviews
      spec:
        host: reviews
        subsets:
        - name: v1
          labels:
            version: v1
        - name: v2
          labels:
            version: v2
steps:
  - title: One route, two clusters
    text: |
      A rule can share its traffic. Here v1 has a **weight** of 75, and v2 of 25. Each gets its weight
      divided by the sum, so 3 and 1 would do the same.

      We will send 40 requests. A quarter of 40 is 10. How many reach v2?
    point: {node: 1 split}
    predict:
      request: {url: "http://reviews:9080/", count: 40}
      choices:
        - text: Exactly 10, since every fourth request goes there
          expect: {clusters: {outbound|9080|v2|reviews.default.svc.cluster.local: 10}}
        - text: Near 10, but probably not exactly
          expect: {clusters: {outbound|9080|v2|reviews.default.svc.cluster.local: 11}}
        - text: None, since the heavier weight wins while it is healthy
          expect: {clusters: {outbound|9080|v2|reviews.default.svc.cluster.local: 0}}
    solution:
      text: |
        Envoy does not take turns. It rolls dice for each request, and keeps no score. Forty requests
        split into exactly 30 and 10 only about one time in seven.

  - title: More rolls, less luck
    text: |
      Here are 4,000 requests. On each bar, the tick is the share that you asked for, and the band is
      where 99 of 100 such runs land. The more requests, the narrower the band.

      Dice have no memory, so one user can get v1, then v2, then v1 again.
    send:
      - url: http://reviews:9080/
        count: 4000
        expect: {statuses: {200: 4000}}

  - title: A 1% canary
    text: |
      Now v2 is a *canary*: a new release that gets just 1% of the traffic. It is also completely
      broken, and answers every request with a 500.

      Your smoke test sends 40 requests. What is it most likely to see?
    files:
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
            - name: split
              route:
              - destination:
                  host: reviews
                  subset: v1
                weight: 99
              - destination:
                  host: reviews
                  subset: v2
                weight: 1
      - *service
    upstreams:
      default/reviews-v2: status:500
    predict:
      request: {url: "http://reviews:9080/", count: 40}
      choices:
        - text: No errors at all
          expect: {statuses: {200: 40}}
        - text: One error
          expect: {statuses: {500: 1}}
        - text: Two errors
          expect: {statuses: {500: 2}}
    solution:
      text: |
        Each request misses the canary 99 times in 100, so all 40 miss it in two runs out of three.
        The test passes without ever touching the new release.

  - title: Your users will find it
    text: |
      The same rules, with 2,000 requests: now the errors show.

      To be 95% sure of meeting a 1% canary even once, you need about 300 requests. A quiet canary may
      be healthy, or it may just not have been asked.
    send:
      - url: http://reviews:9080/
        count: 2000
    point: {node: reviews · v2}

  - title: Test without dice
    text: |
      Take luck out of it. Requests with the header `x-canary: always` must **all** reach v2, so that
      your test sees its errors.

      Until v2 is repaired, **no other request** may go there.
    task:
      - url: http://reviews:9080/
        headers: {x-canary: always}
        count: 40
        expect: {clusters: {outbound|9080|v2|reviews.default.svc.cluster.local: 40}}
      - url: http://reviews:9080/
        count: 1000
        expect: {statuses: {200: 1000}, clusters: {outbound|9080|v1|reviews.default.svc.cluster.local: 1000}}
      - url: http://reviews:9080/
        headers: {x-canary: never}
        expect: {status: 200, cluster: outbound|9080|v1|reviews.default.svc.cluster.local}
    hint: |
      Add a rule above `split`, with this `match` and a route to v2. Then look at the weights.

      ```yaml
      match:
      - headers:
          x-canary:
            exact: always
      ```
    solution:
      text: |
        A match is certain, and a weight is a chance. The header rule comes first and takes the testers.
        A weight of 0 keeps everyone else away until you raise it.
      files:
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
              - name: testers
                match:
                - headers:
                    x-canary:
                      exact: always
                route:
                - destination:
                    host: reviews
                    subset: v2
              - name: split
                route:
                - destination:
                    host: reviews
                    subset: v1
                  weight: 100
                - destination:
                    host: reviews
                    subset: v2
                  weight: 0
        - *service
