version: 1
title: Why do I get a 503 UC now and then?
notes: >-
  UC means that the other end closed the connection, and YAML cannot tell why. Often the app
  closes an idle connection just as the proxy reuses it. Here the app is set to close every one.
  The verdict gives the idle timeout in force, and the trace the retries. Keep `idleTimeout` below
  the app's own, and add `reset` to `retryOn` if requests are safe to repeat.
files:
  - name: mesh.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: DestinationRule
      metadata:
        name: reviews
      spec:
        host: reviews
        trafficPolicy:
          connectionPool:
            http: {idleTimeout: 90s}
upstreams:
  default/reviews: reset
requests:
  - url: http://reviews/
    expect: {status: 503}
