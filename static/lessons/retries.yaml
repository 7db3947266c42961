version: 1
title: Retries multiply load
notes: What three attempts really cost, where to see it, and how a timeout cuts them short.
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
        - name: default
          route:
          - destination:
              host: reviews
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
upstreams:
  default/reviews: status:503
steps:
  - title: A bad day for reviews
    text: |
      Every `reviews` pod is overloaded, and answers 503. We sent one request, and the sidecar passed the
      503 straight back.

      By default Istio retries a few kinds of failure, such as a connection that could not be made.
      An app's own 503 is not one of them.
    send:
      - url: http://reviews:9080/
        expect: {status: 503, attempts: 1}

  - title: Three attempts
    text: |
      Someone adds `retries`, with `attempts: 3`, for any 5xx answer. The pods are still failing.

      The client sends **one** request. How many do the pods receive?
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
            - name: default
              route:
              - destination:
                  host: reviews
              retries:
                attempts: 3
                retryOn: 5xx
      - *service
    point: {line: 14}
    predict:
      request:
        url: http://reviews:9080/
      choices:
        - text: Two, one for each pod
          expect: {attempts: 2}
        - text: Three
          expect: {attempts: 3}
        - text: Four
          expect: {attempts: 4}
    solution:
      text: |
        `attempts` counts the *retries*, so the total is 1 + 3. The client still gets one 503. Envoy logs
        it with the flag `URX`: the retries ran out.

  - title: Read the counters
    text: |
      We sent 10 requests. These are Envoy's counters; *upstream* means towards the server.
      `upstream_rq_total` is **40**, and `upstream_rq_retry` says that 30 of those were retries.

      An overloaded service now gets four times the load. And it compounds: if three services in a row
      each retry like this, one click can become 4 × 4 × 4 = 64 requests.

      In a real mesh, turn these counters on with Istio's `proxyStatsMatcher`.
    send:
      - url: http://reviews:9080/
        count: 10
        expect: {statuses: {503: 10}, flags: {URX: 10}}
    show: stats

  - title: Retry with care
    text: |
      Cut the load. A failing `GET` should be tried **twice in all**.

      A `POST` must **never** be retried: it may have saved a review before it failed.
    task:
      - url: http://reviews:9080/
        expect: {status: 503, attempts: 2}
      - url: http://reviews:9080/
        method: POST
        expect: {status: 503, attempts: 1}
    hint: |
      Retries belong to a rule, so you need two rules. `attempts: 0`, without `retryOn`, turns retries
      off. This picks out the writes:

      ```yaml
      match:
      - method:
          exact: POST
      ```
    solution:
      text: "Writes get a rule of their own, on top, with no retries. For the rest, `attempts: 1` means two tries."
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
              - name: writes
                match:
                - method:
                    exact: POST
                route:
                - &id001
                  destination:
                    host: reviews
                retries:
                  attempts: 0
              - name: default
                route:
                - *id001
                retries:
                  attempts: 1
                  retryOn: 5xx
        - *service

  - title: Slow instead of broken
    text: |
      Now the pods are slow: each answer takes 5 seconds. The rule has three retries again, and a
      `timeout` of 2 seconds.

      What does the client get?
    files:
      - &timeout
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
            - name: default
              route:
              - destination:
                  host: reviews
              timeout: 2s
              retries:
                attempts: 3
                retryOn: 5xx
      - *service
    upstreams:
      default/reviews: delay:5s
    point: {line: 13}
    predict:
      request:
        url: http://reviews:9080/
      choices:
        - text: A 504 after 2 seconds and one try
          expect: {status: 504, attempts: 1}
        - text: A 504 after 8 seconds and four tries
          expect: {status: 504, attempts: 4}
        - text: A 200 after 5 seconds
          expect: {status: 200}
    solution:
      text: |
        `timeout` covers the whole request, retries included. The first try uses it all up, so Envoy
        answers 504 with the flag `UT`, for upstream timeout.

  - title: Get around a slow pod
    text: |
      One pod has recovered, but `reviews-0` is still slow. This is what retries are good for, since
      Envoy prefers another pod for the next try.

      Make all 20 requests succeed, without waiting for the slow pod's answer.
    files: [*timeout, *service]
    upstreams:
      default/reviews-0: delay:5s
    send:
      - url: http://reviews:9080/
        count: 20
    point: {node: reviews-0}
    task:
      - url: http://reviews:9080/
        count: 20
        expect: {statuses: {200: 20}, apps: {default/reviews-1: 20}}
    hint: Under `retries`, `perTryTimeout` limits each try. It must leave time for another within `timeout`.
    solution:
      text: |
        With `perTryTimeout: 500ms`, Envoy gives up on the slow pod early, and has time left to try the
        other one.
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
              - name: default
                route:
                - destination:
                    host: reviews
                timeout: 2s
                retries:
                  attempts: 3
                  perTryTimeout: 500ms
                  retryOn: 5xx
        - *service
