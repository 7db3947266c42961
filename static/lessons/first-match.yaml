version: 1
title: First match wins
notes: Envoy reads your rules from the top and stops at the first that fits, however well a later one would.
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
        - name: jason
          match:
          - headers:
              end-user:
                exact: jason
          route:
          - destination:
              host: reviews
              subset: v2
        - name: api
          match:
          - uri:
              prefix: /api
          route:
          - destination:
              host: reviews
              subset: v3
        - name: default
          route:
          - destination:
              host: reviews
              subset: v1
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
        - name: v3
          labels:
            version: v3
steps:
  - title: Rules are a list
    text: |
      Three rules: the user jason goes to v2, paths that start with `/api` go to v3, and
      everything else goes to v1. Envoy gets them as numbered routes, in the order you wrote them.

      We just sent `/api/list`, with no user. Read the trace: Envoy tried route 1, found no
      `end-user` header, and moved on to route 2.
    send:
      - url: http://reviews:9080/api/list
        expect: {status: 200, route: api}
    point: {node: 2 api}

  - title: Two rules fit
    text: |
      Now jason asks for `/api/list`. His request fits the header rule, and it fits the path
      rule too. Where does it go?
    predict:
      request:
        url: http://reviews:9080/api/list
        headers: {end-user: jason}
      choices:
        - text: To v3, since a path outranks a header
          expect: {cluster: &v3 outbound|9080|v3|reviews.default.svc.cluster.local}
        - text: To v2, by the header rule
          expect: {cluster: &v2 outbound|9080|v2|reviews.default.svc.cluster.local}
        - text: To v1, since the two rules conflict
          expect: {cluster: &v1 outbound|9080|v1|reviews.default.svc.cluster.local}
    solution:
      text: |
        The header rule stands first, and it fits, so Envoy never looks at the path rule.
        No kind of condition outranks another. Only the order counts.

  - title: Keep the API on v3
    text: |
      Only v3 can serve the API. Send **every** `/api` request there, jason's too.

      His other requests must still reach v2, and everyone else's v1.
    task:
      - url: http://reviews:9080/api/list
        headers: {end-user: jason}
        expect: {status: 200, cluster: *v3}
      - url: http://reviews:9080/api
        expect: {status: 200, cluster: *v3}
      - url: http://reviews:9080/home
        headers: {end-user: jason}
        expect: {status: 200, cluster: *v2}
      - url: http://reviews:9080/home
        expect: {status: 200, cluster: *v1}
    hint: No condition has to change. Which rule should Envoy try first?
    solution:
      text: Move the `api` rule above `jason`. When two rules overlap, the upper one gets the overlap.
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
              - name: api
                match:
                - uri:
                    prefix: /api
                route:
                - destination:
                    host: reviews
                    subset: v3
              - name: jason
                match:
                - headers:
                    end-user:
                      exact: jason
                route:
                - destination:
                    host: reviews
                    subset: v2
              - name: default
                route:
                - destination:
                    host: reviews
                    subset: v1
        - *service

  - title: Does the closer fit win?
    text: |
      New rules. A Kubernetes Ingress picks the longest path that matches, wherever it is
      written. Here the prefix `/api` stands above the exact path `/api/beta`.

      Where does a request for `/api/beta` go?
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
            - name: api
              match:
              - uri:
                  prefix: /api
              route:
              - destination:
                  host: reviews
                  subset: v3
            - name: beta
              match:
              - uri:
                  exact: /api/beta
              route:
              - destination:
                  host: reviews
                  subset: v2
            - name: default
              route:
              - destination:
                  host: reviews
                  subset: v1
      - *service
    predict:
      request:
        url: http://reviews:9080/api/beta
      choices:
        - text: To v2, by the exact path
          expect: {cluster: *v2}
        - text: To v1, by the default rule
          expect: {cluster: *v1}
        - text: To v3, by the prefix
          expect: {cluster: *v3}
    solution:
      text: |
        Nothing sorts a VirtualService's rules. `/api/beta` starts with `/api`, so route 1 takes
        it, and no request can ever reach route 2.

  - title: Narrow rules go first
    text: |
      Envoy takes the **first** route that fits, not the best. So write the exceptions at the top,
      the broad rules below them, and the rule without a `match` last.

      To see it once more, move `beta` above `api`. The request is sent again as you type.
    send:
      - url: http://reviews:9080/api/beta
        expect: {route: api}
    point: {node: 2 beta}
