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
      kind: ServiceEntry
      metadata:
        name: legacy
      spec:
        hosts: [legacy.example.com]
        resolution: STATIC
        ports: [{number: 80, name: http, protocol: HTTP}]
        endpoints: [{address: 192.0.2.10}]
      ---
      apiVersion: networking.istio.io/v1
      kind: DestinationRule
      metadata:
        name: legacy
      spec:
        host: legacy.example.com
        trafficPolicy:
          connectionPool:
            http: {idleTimeout: 90s}
upstreams:
  192.0.2.10:80: reset
requests:
  - url: http://legacy.example.com/
    expect: {status: 503, flags: UC}
