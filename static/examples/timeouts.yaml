version: 1
title: Retries, timeouts and injected faults
notes: >-
  The apps here are set to fail or to be slow. Each request below ends with another flag.
files:
  - name: mesh.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: shop
      spec:
        hosts: [shop]
        http:
        - name: delayed
          match: [{uri: {prefix: /delay}}]
          fault:
            delay: {fixedDelay: 2s, percentage: {value: 100}}
          route: [{destination: {host: shop, subset: fine}}]
        - name: aborted
          match: [{uri: {prefix: /abort}}]
          fault:
            abort: {httpStatus: 500, percentage: {value: 100}}
          route: [{destination: {host: shop, subset: fine}}]
        - name: slow
          match: [{uri: {prefix: /slow}}]
          timeout: 1s
          route: [{destination: {host: shop, subset: slow}}]
        - name: failing
          retries: {attempts: 2, retryOn: 5xx}
          route: [{destination: {host: shop, subset: failing}}]
      ---
      apiVersion: networking.istio.io/v1
      kind: DestinationRule
      metadata:
        name: shop
      spec:
        host: shop
        subsets:
        - {name: fine, labels: {version: fine}}
        - {name: slow, labels: {version: slow}}
        - {name: failing, labels: {version: failing}}
upstreams:
  default/shop-slow: delay:3s
  default/shop-failing: status:503
requests:
  - {url: "http://shop/delay", expect: {status: 200, flags: DI}}
  - {url: "http://shop/abort", expect: {status: 500, flags: FI}}
  - {url: "http://shop/slow", expect: {status: 504, flags: UT}}
  - {url: "http://shop/", expect: {status: 503, flags: URX, attempts: 3}}
