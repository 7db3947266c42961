version: 1
title: Change one line, and find what it compiled to
notes: The Diff tab shows what an edit does to the xDS, and to every possible request.
panels: [editor, chain, config, request]
files: &original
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
              end-user: {exact: jason}
          route:
          - destination: {host: reviews, subset: v2}
        - name: api
          match:
          - uri: {prefix: /api}
          route:
          - destination: {host: reviews, subset: v1}
          timeout: 2s
        - name: default
          route:
          - destination: {host: reviews, subset: v1}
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
baseline: *original
steps:
  - title: Change one line
    text: |
      These files are pinned as the **baseline**, and the Diff tab compares your edits with them.

      The pods of v1 now need 3 seconds to answer, so `/api` times out. Change one line to let it
      through. Then read the diff: above, the requests that it affects; below, what it compiled to.
    show: diff
    upstreams: {default/reviews-v1: "delay:3s"}
    send:
      - {url: "http://reviews:9080/api", expect: {status: 504}}
    task:
      - {url: "http://reviews:9080/api", expect: {status: 200, route: api}}
    hint: The rule `api` gives up after 2 seconds.
    solution:
      text: |
        A `timeout` of `5s` does it. In the xDS it is the `timeout` of one route, in the route table
        `9080`. No listener, cluster or endpoint changes. Click the new value to find its line.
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
                    end-user: {exact: jason}
                route:
                - destination: {host: reviews, subset: v2}
              - name: api
                match:
                - uri: {prefix: /api}
                route:
                - destination: {host: reviews, subset: v1}
                timeout: 5s
              - name: default
                route:
                - destination: {host: reviews, subset: v1}
        - *service

  - title: A change that changes nothing
    text: |
      Here the rule `api` only has a new name. The xDS differs, since the name goes to Envoy.

      But no request changes its route. That is not a sample: xdslab divides all possible requests
      into the kinds that these rules tell apart, and checks each kind.
    show: diff
    upstreams: {}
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
                  end-user: {exact: jason}
              route:
              - destination: {host: reviews, subset: v2}
            - name: backend
              match:
              - uri: {prefix: /api}
              route:
              - destination: {host: reviews, subset: v1}
              timeout: 2s
            - name: default
              route:
              - destination: {host: reviews, subset: v1}
      - *service

  - title: No line changed, only moved
    text: |
      Someone has moved the rule `api` to the top. Every rule reads as it did, so a reviewer
      might wave it through. Where does Jason's request for `/api` go now?

      Once you have answered, open the **Diff** tab.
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
              - uri: {prefix: /api}
              route:
              - destination: {host: reviews, subset: v1}
              timeout: 2s
            - name: jason
              match:
              - headers:
                  end-user: {exact: jason}
              route:
              - destination: {host: reviews, subset: v2}
            - name: default
              route:
              - destination: {host: reviews, subset: v1}
      - *service
    predict:
      request: {url: "http://reviews:9080/api", headers: {end-user: jason}}
      choices:
        - text: To v2, as before
          expect: {cluster: "outbound|9080|v2|reviews.default.svc.cluster.local"}
        - text: To v1, with a timeout
          expect: {cluster: "outbound|9080|v1|reviews.default.svc.cluster.local"}
    solution:
      text: |
        Both rules fit it, and the first wins. The diff found that one kind of request by itself, and
        gives an example to try. `xdslab diff BEFORE AFTER` prints the same for a pull request.
