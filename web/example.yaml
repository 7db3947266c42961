version: 1
files:
  - name: mesh.yaml
    text: |
      # Edit this, or paste your own over it.
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: reviews
      spec:
        hosts: [reviews]
        http:
        - name: jason
          match:
          - headers:
              end-user: {exact: jason}
          route:
          - destination: {host: reviews, subset: v2}
        - name: api
          match:
          - uri: {prefix: /api}
          route:
          - destination: {host: reviews, subset: v1}
        - name: flaky
          match:
          - uri: {prefix: /flaky}
          route:
          - destination: {host: reviews, subset: broken}
          retries: {attempts: 3, retryOn: 5xx}
          timeout: 2s
        - name: default
          route:
          - destination: {host: reviews, subset: v1}
            weight: 75
          - destination: {host: reviews, subset: v2}
            weight: 25
      ---
      apiVersion: networking.istio.io/v1
      kind: DestinationRule
      metadata:
        name: reviews
      spec:
        host: reviews
        subsets:
        - {name: v1, labels: {version: v1}}
        - {name: v2, labels: {version: v2}}
        - {name: broken, labels: {version: broken}}
upstreams:
  default/reviews-broken: status:503
requests:
  - url: http://reviews:9080/api/list
