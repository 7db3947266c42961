version: 1
title: Why do retries and timeouts ignore my injected fault?
notes: >-
  The fault filter runs before the router, which owns retries and the timeout. An abort never
  reaches the router, and a delay is over before its clock starts. To test them, make the app
  fail: click a pod. Without `retries`, Istio tries twice more when it cannot connect, and never
  for a 503 from the app.
files:
  - name: mesh.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: accounts
      spec:
        hosts: [accounts]
        http:
        - name: slow
          match: [{uri: {prefix: /slow}}]
          timeout: 1s
          fault:
            delay: {fixedDelay: 2s, percentage: {value: 100}}
          route: [{destination: {host: accounts}}]
        - name: flaky
          retries: {attempts: 3, retryOn: 5xx}
          fault:
            abort: {httpStatus: 503, percentage: {value: 100}}
          route: [{destination: {host: accounts}}]
requests:
  - url: http://accounts/slow
    expect: {status: 200, flags: DI}
  - url: http://accounts/
    expect: {status: 503, flags: FI}
