version: 1
title: The same canary as an HTTPRoute
notes: The Gateway API makes the same Envoy routes, but the most specific match wins, not the first.
panels: [editor, chain, problems, request]
files:
  - name: route.yaml
    text: |
      apiVersion: gateway.networking.k8s.io/v1
      kind: HTTPRoute
      metadata:
        name: reviews
      spec:
        parentRefs:
        - name: reviews
          kind: Service
          group: ""
          port: 9080
        rules:
        - name: split
          backendRefs:
          - name: reviews-v1
            port: 9080
            weight: 75
          - name: reviews-v2
            port: 9080
            weight: 25
  - &services
    name: services.yaml
    text: |
      apiVersion: v1
      kind: Service
      metadata:
        name: reviews
      spec:
        selector: {app: reviews}
        ports: [{name: http, port: 9080}]
      ---
      apiVersion: v1
      kind: Service
      metadata:
        name: reviews-v1
      spec:
        selector: {app: reviews, version: v1}
        ports: [{name: http, port: 9080}]
      ---
      apiVersion: v1
      kind: Service
      metadata:
        name: reviews-v2
      spec:
        selector: {app: reviews, version: v2}
        ports: [{name: http, port: 9080}]
      ---
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: reviews-v1
      spec:
        selector:
          matchLabels: {app: reviews, version: v1}
        template:
          metadata:
            labels: {app: reviews, version: v1}
          spec:
            containers: [{name: app, image: example/reviews}]
      ---
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: reviews-v2
      spec:
        selector:
          matchLabels: {app: reviews, version: v2}
        template:
          metadata:
            labels: {app: reviews, version: v2}
          spec:
            containers: [{name: app, image: example/reviews}]
steps:
  - title: Other words, the same route
    text: |
      An **HTTPRoute** is Kubernetes' own way to write routing rules. Its *parent* here is the Service
      `reviews`, so the sidecar of every caller follows it.

      It has no subsets: each version needs a Service of its own. Yet the chain is the one that a
      VirtualService makes, with one route and two weighted clusters. Envoy cannot tell them apart.
    point: {node: 1 split}
    send:
      - url: http://reviews:9080/
        count: 400
        expect: {statuses: {200: 400}}

  - title: A rule below the catch-all
    text: |
      Testers should always reach v2, so we add the rule `testers`. It stands **below** `split`, which
      has no `matches` and so fits every request.

      In a VirtualService, that would be a dead rule. Where do 40 requests with `x-canary: always` go?
    files:
      - name: route.yaml
        text: |
          apiVersion: gateway.networking.k8s.io/v1
          kind: HTTPRoute
          metadata:
            name: reviews
          spec:
            parentRefs:
            - name: reviews
              kind: Service
              group: ""
              port: 9080
            rules:
            - name: split
              backendRefs:
              - name: reviews-v1
                port: 9080
                weight: 75
              - name: reviews-v2
                port: 9080
                weight: 25
            - name: testers
              matches:
              - headers:
                - name: x-canary
                  value: always
              backendRefs:
              - name: reviews-v2
                port: 9080
      - *services
    point: {line: 20}
    predict:
      request: {url: "http://reviews:9080/", headers: {x-canary: always}, count: 40}
      choices:
        - text: They are split, since the first rule that fits wins
          expect: {route: split}
        - text: All go to v2
          expect: {clusters: {outbound|9080||reviews-v2.default.svc.cluster.local: 40}}
    solution:
      text: |
        Envoy still takes the first route that fits, but istiod has **sorted** them: in the chain,
        `testers` is first. An exact path goes before a prefix, and a longer prefix before a shorter.
        Then a method counts, then more headers, then more query parameters. Your order only breaks ties.

  - title: A regex on top
    text: |
      A new plan: all of `/beta` goes to v2, and the rest to v1. The rule `beta` stands first, and its
      regular expression fits `/beta/list`.

      Who answers that request?
    files:
      - name: route.yaml
        text: |
          apiVersion: gateway.networking.k8s.io/v1
          kind: HTTPRoute
          metadata:
            name: reviews
          spec:
            parentRefs:
            - name: reviews
              kind: Service
              group: ""
              port: 9080
            rules:
            - name: beta
              matches:
              - path:
                  type: RegularExpression
                  value: /beta.*
              backendRefs:
              - name: reviews-v2
                port: 9080
            - name: stable
              backendRefs:
              - name: reviews-v1
                port: 9080
      - *services
    predict:
      request: {url: "http://reviews:9080/beta/list"}
      choices:
        - text: v2, since that rule is both first and more specific
          expect: {route: beta}
        - text: v1
          expect: {route: stable}
    solution:
      text: |
        A rule without `matches` means the prefix `/`, and Istio sorts **every prefix before any regex**.
        So `stable` takes all requests, and `beta` is not even sent to Envoy.

  - title: Revive the rule
    text: |
      Make `/beta` and everything under it reach v2. All other paths must stay on v1, **also
      `/betamax`**.
    task:
      - {url: "http://reviews:9080/beta", expect: {cluster: outbound|9080||reviews-v2.default.svc.cluster.local}}
      - {url: "http://reviews:9080/beta/list", expect: {cluster: outbound|9080||reviews-v2.default.svc.cluster.local}}
      - {url: "http://reviews:9080/betamax", expect: {cluster: outbound|9080||reviews-v1.default.svc.cluster.local}}
      - {url: "http://reviews:9080/", expect: {cluster: outbound|9080||reviews-v1.default.svc.cluster.local}}
    hint: "Moving the rule changes nothing. Try `type: PathPrefix`."
    solution:
      text: |
        The longer prefix is sorted first. And `PathPrefix` goes by whole segments, so `/betamax` does
        not fit. A VirtualService's `prefix: /beta` would have taken it.
      files:
        - name: route.yaml
          text: |
            apiVersion: gateway.networking.k8s.io/v1
            kind: HTTPRoute
            metadata:
              name: reviews
            spec:
              parentRefs:
              - name: reviews
                kind: Service
                group: ""
                port: 9080
              rules:
              - name: beta
                matches:
                - path:
                    type: PathPrefix
                    value: /beta
                backendRefs:
                - name: reviews-v2
                  port: 9080
              - name: stable
                backendRefs:
                - name: reviews-v1
                  port: 9080
        - *services

  - title: Applied, but not attached
    text: |
      A colleague wants all traffic on v1. `kubectl apply` took this route and every request gets a
      200, but v2 still answers some. Look at the chain: the rule `stable` is not in it.

      Find out why, and send **all** requests to v1.
    files:
      - name: route.yaml
        text: |
          apiVersion: gateway.networking.k8s.io/v1
          kind: HTTPRoute
          metadata:
            name: reviews
          spec:
            parentRefs:
            - name: reviews
              kind: Service
              port: 9080
            rules:
            - name: stable
              backendRefs:
              - name: reviews-v1
                port: 9080
      - *services
    task:
      - url: http://reviews:9080/
        count: 40
        expect: {clusters: {outbound|9080||reviews-v1.default.svc.cluster.local: 40}}
    hint: Open **Problems**, and look at the parent.
    solution:
      text: |
        A parent's `group` is the Gateway API's unless you say otherwise, and a Service is in the core
        group, `""`. istiod ignored the route. In a cluster, run `kubectl get httproute -o yaml`: under
        `status`, each parent must have `Accepted` and `ResolvedRefs`, both True.
      files:
        - name: route.yaml
          text: |
            apiVersion: gateway.networking.k8s.io/v1
            kind: HTTPRoute
            metadata:
              name: reviews
            spec:
              parentRefs:
              - name: reviews
                kind: Service
                group: ""
                port: 9080
              rules:
              - name: stable
                backendRefs:
                - name: reviews-v1
                  port: 9080
        - *services
