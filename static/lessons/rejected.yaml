version: 1
title: Applied, but never in effect
notes: Envoy rejects a bad update and keeps the old one, which also blocks the good changes after it.
files:
  - &bad
    name: filter.yaml
    text: |
      apiVersion: networking.istio.io/v1alpha3
      kind: EnvoyFilter
      metadata:
        name: old-paths
      spec:
        configPatches:
        - applyTo: HTTP_ROUTE
          match:
            context: SIDECAR_OUTBOUND
            routeConfiguration:
              vhost:
                name: reviews.default.svc.cluster.local:9080
                route: {name: default}
          patch:
            operation: MERGE
            value:
              route:
                regex_rewrite:
                  pattern:
                    regex: "^/(old|legacy/"
                  substitution: /api/
  - &plain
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
          - destination: {host: reviews}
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
  - *plain
  - *service
steps:
  - title: A regex with a typo
    text: |
      This EnvoyFilter rewrites old paths, and its regex lacks a `)`. Kubernetes and istiod do not
      compile it, so `kubectl apply` says "created", and istiod pushes it.

      Envoy does compile it, and cannot. What happens to the requests that are flowing?
    rollout:
      until: 1s
      steps:
        - {at: 200ms, apply: [filter.yaml]}
    predict:
      request: {url: "http://reviews:9080/"}
      choices:
        - text: Nothing, they all get a 200
          expect: {statuses: [200]}
        - text: They get a 404, since the routes are gone
          expect: {statuses: [200, 404]}
        - text: They get a 503
          expect: {statuses: [200, 503]}
    solution:
      text: |
        Envoy rejects the whole route table and keeps the last one that it accepted. Traffic goes
        on, so no alarm rings.

  - title: Where it shows
    text: |
      The proxy answers RDS with a **NACK**: "rejected", and why. Move past it. `proxy-status` now
      has ERROR under RDS, and the counter `update_rejected` has gone up.

      In a cluster, those and a warning in the logs are the only signs. Alert on the counter, or on
      istiod's `pilot_total_xds_rejects`.
    show: rollout
    rollout:
      until: 1s
      steps:
        - {at: 200ms, apply: [filter.yaml]}
    send:
      - {url: "http://reviews:9080/", expect: {statuses: [200]}}

  - title: A good change, later
    text: |
      The filter is forgotten. Later a colleague closes `/admin` with a 403, in the VirtualService.
      That change is flawless. What do requests for `/admin` get?
    files:
      - &closed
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
            - name: admin
              match:
              - uri: {prefix: /admin}
              directResponse: {status: 403}
            - name: default
              route:
              - destination: {host: reviews}
      - *bad
      - *service
    rollout:
      until: 1200ms
      steps:
        - {at: 200ms, apply: [filter.yaml]}
        - {at: 700ms, apply: [routes.yaml]}
    predict:
      request: {url: "http://reviews:9080/admin"}
      choices:
        - text: A 200 until the push, then a 403
          expect: {statuses: [200, 403]}
        - text: A 200, before and after
          expect: {statuses: [200]}
    solution:
      text: |
        istiod builds the whole route table again, with the filter's regex still in it. Envoy
        rejects it again, and the good rule with it. `/admin` stays open, although the YAML in the
        cluster says otherwise.

  - title: Let it through
    text: |
      Two pushes, two NACKs, and the proxy still runs the routes from before either.

      Make the 403 take effect. The VirtualService needs no edit.
    show: rollout
    rollout:
      until: 1200ms
      steps:
        - {at: 200ms, apply: [filter.yaml]}
        - {at: 700ms, apply: [routes.yaml]}
    send:
      - {url: "http://reviews:9080/admin", expect: {statuses: [200]}}
    task:
      - {url: "http://reviews:9080/admin", expect: {statuses: [200, 403]}}
      - {url: "http://reviews:9080/", expect: {statuses: [200]}}
    hint: Read the reason in the NACK, then look at `filter.yaml`.
    solution:
      text: |
        Close the bracket, or delete the filter. In a cluster, every change that was held back then
        takes effect at once, so first read what has piled up.
      files:
        - *closed
        - name: filter.yaml
          text: |
            apiVersion: networking.istio.io/v1alpha3
            kind: EnvoyFilter
            metadata:
              name: old-paths
            spec:
              configPatches:
              - applyTo: HTTP_ROUTE
                match:
                  context: SIDECAR_OUTBOUND
                  routeConfiguration:
                    vhost:
                      name: reviews.default.svc.cluster.local:9080
                      route: {name: default}
                patch:
                  operation: MERGE
                  value:
                    route:
                      regex_rewrite:
                        pattern:
                          regex: "^/(old|legacy)/"
                        substitution: /api/
        - *service
