version: 1
title: AND, OR and one dash
notes: Conditions in one match item must all hold, but any one item is enough.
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
        - name: preview
          match:
          - uri:
              prefix: /api
            headers:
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
steps:
  - title: Two conditions
    text: |
      `match` is a list, and each dash starts an item. This list has **one** item with two conditions:
      a path and a header.

      We sent `/api/list` as jason. Both conditions hold, so he reached the preview on v2.
    send:
      - url: http://reviews:9080/api/list
        headers: {end-user: jason}
        expect: {status: 200, cluster: &v2 outbound|9080|v2|reviews.default.svc.cluster.local}
    point: {line: 11}

  - title: One out of two
    text: |
      Now maria asks for `/api/list`. The path fits, but the header does not. What does she get?
    predict:
      request: &maria
        url: http://reviews:9080/api/list
        headers: {end-user: maria}
      choices:
        - text: The preview on v2
          expect: {cluster: *v2}
        - text: A 403, since she is not jason
          expect: {status: 403}
        - text: The default on v1
          expect: {cluster: &v1 outbound|9080|v1|reviews.default.svc.cluster.local}
    solution:
      text: |
        Conditions inside one item are joined by **AND**. One fails, so Envoy goes on to the next route.
        A match only steers requests. It never forbids them.

  - title: Spot the difference
    text: |
      We changed one character: there is now a dash before `headers`. The YAML is still valid.

      Maria sends the same request again. What does she get?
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
            - name: preview
              match:
              - uri:
                  prefix: /api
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
    point: {line: 13}
    predict:
      request: *maria
      choices:
        - text: The preview on v2
          expect: {cluster: *v2}
        - text: A 403, since she is not jason
          expect: {status: 403}
        - text: The default on v1
          expect: {cluster: *v1}
    solution:
      text: |
        The dash made a second item, and items are joined by **OR**. The path alone is now enough, so the
        preview is open to everyone who calls the API.

  - title: One rule, two routes
    text: |
      Count the routes: there are three, from two rules. istiod makes **one route for each match item**,
      all with the same destination, and Envoy tries them in turn. That is all there is to OR.

      Here jason asks for `/home`. Route 1 misses on the path, and route 2 takes him on the header alone.
    send:
      - url: http://reviews:9080/home
        headers: {end-user: jason}
        expect: {cluster: *v2}
    point: {node: 2 preview}

  - title: Use both
    text: |
      Send jason to v2 for paths that start with `/api` **or** `/admin`.

      His other requests, and everyone else's, must reach v1.
    task:
      - url: http://reviews:9080/api/list
        headers: {end-user: jason}
        expect: {status: 200, cluster: *v2}
      - url: http://reviews:9080/admin/users
        headers: {end-user: jason}
        expect: {status: 200, cluster: *v2}
      - url: http://reviews:9080/home
        headers: {end-user: jason}
        expect: {status: 200, cluster: *v1}
      - url: http://reviews:9080/api/list
        headers: {end-user: maria}
        expect: {status: 200, cluster: *v1}
      - url: http://reviews:9080/admin/users
        expect: {status: 200, cluster: *v1}
    hint: Items share nothing. Write it as (`/api` AND jason) OR (`/admin` AND jason).
    solution:
      text: Two items, one for each path. Each repeats the header condition, with no dash before it.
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
              - name: preview
                match:
                - uri:
                    prefix: /api
                  headers:
                    end-user:
                      exact: jason
                - uri:
                    prefix: /admin
                  headers:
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
