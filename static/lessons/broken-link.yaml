version: 1
title: Find the broken link
notes: Three failures, NR, NC and UH. Each flag tells you which link of the chain to repair.
files:
  - name: mesh.yaml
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
              subset: v2
        - name: beta
          match:
          - uri:
              prefix: /beta
          route:
          - destination:
              host: reviews
              subset: v3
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
        - name: v3
          labels:
            version: '3.0'
  - &pods
    name: pods.yaml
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
      apiVersion: v1
      kind: Pod
      metadata:
        name: reviews-v1
        labels:
          app: reviews
          version: v1
      spec:
        containers:
        - name: app
          image: example/reviews
      ---
      apiVersion: v1
      kind: Pod
      metadata:
        name: reviews-v2
        labels:
          app: reviews
          version: v2
      spec:
        containers:
        - name: app
          image: example/reviews
      ---
      apiVersion: v1
      kind: Pod
      metadata:
        name: reviews-v3
        labels:
          app: reviews
          version: v3
      spec:
        containers:
        - name: app
          image: example/reviews
      ---
      apiVersion: v1
      kind: Pod
      metadata:
        name: client
        labels:
          app: client
      spec:
        containers:
        - name: app
          image: example/client
steps:
  - title: Three pods, three failures
    text: |
      All three `reviews` pods are healthy, yet every request fails, and the pods log nothing. The
      errors come from the client's own sidecar.

      When Envoy fails a request, it puts a short **response flag** in its access log. We sent `/home`,
      `/api` and `/beta`. Pick each in the list of requests, and see how far along the chain it got.
    send:
      - url: http://reviews:9080/home
        expect: {status: 404, flags: NR}
      - url: http://reviews:9080/api
        expect: {status: 503, flags: NC}
      - url: http://reviews:9080/beta
        expect: {status: 503, flags: UH}

  - title: "NR: no route"
    text: |
      `/home` gets a 404 with **NR**: no route fits. Once a host has a VirtualService, its rules are all
      there is. Istio adds no fallback.

      Send whatever fits no rule to v1. Leave `/api` and `/beta` pointing where they do.
    send:
      - url: http://reviews:9080/home
        expect: {flags: NR}
    point: {node: "reviews:9080"}
    task:
      - &home
        url: http://reviews:9080/home
        expect: {status: 200, app: default/reviews-v1}
      - url: http://reviews:9080/about
        expect: {status: 200, app: default/reviews-v1}
      - url: http://reviews:9080/api
        expect: {route: api}
      - url: http://reviews:9080/beta
        expect: {route: beta}
    hint: A rule without a `match` takes everything that reaches it. Mind where you put it.
    solution:
      text: Add a last rule with no `match`, and a route to the subset `v1`.
      files:
        - &routed
          name: mesh.yaml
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
                    subset: v2
              - name: beta
                match:
                - uri:
                    prefix: /beta
                route:
                - destination:
                    host: reviews
                    subset: v3
              - name: default
                route:
                - destination:
                    host: reviews
                    subset: v1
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
              - name: v3
                labels:
                  version: '3.0'
        - *pods

  - title: "NC: no cluster"
    text: |
      `/api` finds its route, and then gets a 503 with **NC**: the route names a cluster that Envoy does
      not have. A pod labelled `version: v2` is running, but labels alone make no cluster.

      Get `/api` to the pod `reviews-v2`.
    files: [*routed, *pods]
    send:
      - url: http://reviews:9080/api
        expect: {flags: NC}
    point: {node: reviews · v2}
    task:
      - &api
        url: http://reviews:9080/api
        count: 10
        expect: {statuses: {200: 10}, apps: {default/reviews-v2: 10}}
      - *home
    hint: Which resource makes a cluster for each subset? Compare its list with the subsets that the routes name.
    solution:
      text: |
        Add the subset `v2` to the DestinationRule. In a real rollout, apply a new subset *before* the route
        that uses it.
      files:
        - &clustered
          name: mesh.yaml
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
                    subset: v2
              - name: beta
                match:
                - uri:
                    prefix: /beta
                route:
                - destination:
                    host: reviews
                    subset: v3
              - name: default
                route:
                - destination:
                    host: reviews
                    subset: v1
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
                  version: '3.0'
        - *pods

  - title: Will another pod step in?
    text: |
      That leaves `/beta`. Its route is there, and so is its cluster, but no pod is in that cluster.

      The v1 and v2 pods are healthy, and there is a default rule. What does `/beta` get?
    files: [*clustered, *pods]
    predict:
      request:
        url: http://reviews:9080/beta
      choices:
        - text: A 200 from v1, by the default rule
          expect: {status: 200, route: default}
        - text: A 503 from the sidecar
          expect: {status: 503, flags: UH}
        - text: A 200 from any pod of the Service
          expect: {status: 200, route: beta}
        - text: A 404 from the sidecar
          expect: {status: 404}
    solution:
      text: |
        Envoy never goes back along the chain. Once a route fits, its cluster is the only one that is
        tried, even when it is empty.

  - title: "UH: no healthy endpoint"
    text: |
      **UH** means that the cluster exists, but has no healthy endpoint. Either its pods are not ready, or
      its labels select none.

      Get `/beta` to the pod `reviews-v3`, and keep the other two paths working.
    send:
      - url: http://reviews:9080/beta
        expect: {flags: UH}
    point: {node: reviews · v3}
    task:
      - url: http://reviews:9080/beta
        count: 10
        expect: {statuses: {200: 10}, apps: {default/reviews-v3: 10}}
      - *api
      - *home
    hint: A subset's name selects nothing. Compare its `labels` with the pod's, in `pods.yaml`.
    solution:
      text: "The subset asks for `version: '3.0'`, but the pod has `version: v3`. Make them agree."
      files:
        - &mended
          name: mesh.yaml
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
                    subset: v2
              - name: beta
                match:
                - uri:
                    prefix: /beta
                route:
                - destination:
                    host: reviews
                    subset: v3
              - name: default
                route:
                - destination:
                    host: reviews
                    subset: v1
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
        - *pods

  - title: The flag names the link
    text: |
      All three work. In a real cluster, read the flag, and then ask `istioctl proxy-config` for that link:

      - **NR**: ask for `route`. Check the VirtualService's matches.
      - **NC**: ask for `cluster`. Check the destination's host, port and subset.
      - **UH**: ask for `endpoint`. Check the labels, and whether the pods are ready.
    files: [*mended, *pods]
    send:
      - *home
      - url: http://reviews:9080/api
        expect: {status: 200}
      - url: http://reviews:9080/beta
        expect: {status: 200}
