version: 1
title: The catch-all on top
notes: Valid YAML, a passing CI job, and traffic that goes to the wrong place.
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
              subset: v1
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
  - title: A harmless change
    text: |
      This VirtualService began with one rule, `default`. It has no `match`, so it takes every
      request: it is a **catch-all**.

      Today a colleague added two rules at the end of the file, where new things usually go.
      `kubectl apply` accepted it. Jason tries out his new rule. What happens?
    point: {line: 9}
    predict:
      request:
        url: http://reviews:9080/home
        headers: {end-user: jason}
      choices:
        - text: A 200 from v1
          expect: {status: 200, cluster: &v1 outbound|9080|v1|reviews.default.svc.cluster.local}
        - text: A 200 from v2
          expect: {status: 200, cluster: &v2 outbound|9080|v2|reviews.default.svc.cluster.local}
        - text: A 404, since the rules conflict
          expect: {status: 404}
    solution:
      text: |
        The first rule that fits wins, and `default` fits everything. Jason gets a healthy 200 from
        the wrong version, so no error rate rises and no alert fires.

  - title: Envoy never hears of them
    text: |
      Look at the route column: two rules are struck out. istiod stops translating at a catch-all, so
      the rules below it are never sent to Envoy.

      In a cluster, `istioctl proxy-config route` would list one route where you wrote three. When a
      rule seems to be ignored, first check that the proxy has it.
    send:
      - &jason
        url: http://reviews:9080/home
        headers: {end-user: jason}
        expect: {route: default}
    point: {node: jason}

  - title: A warning is not a failure
    text: |
      `istioctl analyze` does notice, and reports **IST0130** for each unused rule. But that is only a
      warning, and by default the command **exits with 0** unless it finds an error. Your CI job stays green.

      To make it fail, pass `--failure-threshold Warning`. Better still, test where requests really go.
    send: [*jason]
    show: problems

  - title: Bring the rules to life
    text: |
      Repair the file. Jason should reach v2, and other people's `/api` requests v3.

      Everything else must still reach v1.
    task:
      - url: http://reviews:9080/home
        headers: {end-user: jason}
        expect: {status: 200, cluster: *v2}
      - url: http://reviews:9080/api/list
        expect: {status: 200, cluster: &v3 outbound|9080|v3|reviews.default.svc.cluster.local}
      - url: http://reviews:9080/home
        expect: {status: 200, cluster: *v1}
      - url: http://reviews:9080/about
        headers: {end-user: maria}
        expect: {status: 200, cluster: *v1}
    hint: Do not delete `default`, or requests that fit no rule get a 404. Where can it do no harm?
    solution:
      text: Move `default` to the end. There it takes only what the other rules leave.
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
        - *service

  - title: A catch-all in disguise
    text: |
      A month later there is a new rule on top, `home`, meant for the home page. This one does have
      a `match`, so it looks safe.

      Where does `/api/list` go now?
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
            - name: home
              match:
              - uri:
                  prefix: /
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
      - *service
    predict:
      request:
        url: http://reviews:9080/api/list
      choices:
        - text: To v3, by the api rule
          expect: {cluster: *v3}
        - text: To v2, by the home rule
          expect: {cluster: *v2}
        - text: To v1, by the default rule
          expect: {cluster: *v1}
    solution:
      text: |
        Every path starts with `/`, so `prefix: /` is a catch-all too. For the home page alone, write
        `exact: /`. Try it, and the other two rules come back.
