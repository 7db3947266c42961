version: 1
title: Follow a request
notes: One request, from your app to a pod, through a listener, a route, a cluster and an endpoint.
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
  - title: A listener takes the call
    text: |
      Istio puts a proxy, **Envoy**, beside your app in each pod. This *sidecar* catches the app's
      outgoing connections. Istio's control plane, *istiod*, turns your YAML into the sidecar's
      configuration, drawn here as a chain of four links.

      The pod `client` just called `http://reviews:9080/`. The first link is a **listener**, picked
      by the port that was dialled.
    send:
      - &call
        url: http://reviews:9080/
        expect: {status: 200, cluster: outbound|9080|v1|reviews.default.svc.cluster.local}
    point: {node: ":9080"}

  - title: A route decides
    text: |
      The listener reads the request as HTTP, and looks for a **route**: some conditions, and where
      to send what meets them.

      Routes come from your VirtualService, in `routes.yaml`. This one has no conditions, so it takes
      every request for `reviews`. Point at any card to light the YAML that made it.
    send: [*call]
    point: {node: 1 default}

  - title: A cluster is a group of pods
    text: |
      The route names a **cluster**. That is not a Kubernetes cluster: it is Envoy's word for a group
      of servers that can do the same job.

      Each port of a Service gets one. The DestinationRule in `service.yaml` adds one for each
      *subset*, a label selector with a name. This cluster is the `reviews` pods labelled `version: v1`.
    send: [*call]
    point: {node: reviews · v1}

  - title: Who answers?
    text: |
      The `reviews` Service selects four pods: two of v1, and two of v2. Without Istio, Kubernetes
      would spread connections over all four.

      We will send 20 requests through the sidecar. How many reach a v2 pod?
    predict:
      request: {url: "http://reviews:9080/", count: 20}
      choices:
        - text: Half of them
          expect: {clusters: {outbound|9080|v2|reviews.default.svc.cluster.local: 10}}
        - text: A quarter of them
          expect: {clusters: {outbound|9080|v2|reviews.default.svc.cluster.local: 5}}
        - text: None
          expect: {clusters: {outbound|9080|v1|reviews.default.svc.cluster.local: 20}}
    solution:
      text: |
        The route names the v1 cluster, and only v1 pods are in it. The sidecar connects straight to
        a pod's address, so the Service's own load balancing plays no part.

  - title: An endpoint is one pod
    text: |
      The last link is an **endpoint**: the address and port of one ready pod. Envoy picks one from
      the cluster for each *request*, not for each connection.

      istiod sends each link by its own *discovery service*: LDS for listeners, RDS for routes, CDS for
      clusters and EDS for endpoints. Together they are called **xDS**.
    send:
      - url: http://reviews:9080/
        count: 20
        expect: {statuses: {200: 20}}
    point: {node: reviews-v1-0}

  - title: Move the traffic
    text: |
      Your turn. Send all requests for `reviews` to **v2**.

      Watch the chain as you type: which links change, and which stays as it is?
    task:
      - url: http://reviews:9080/
        count: 20
        expect: {statuses: {200: 20}, clusters: {outbound|9080|v2|reviews.default.svc.cluster.local: 20}}
      - url: http://reviews:9080/api/list
        expect: {status: 200, cluster: outbound|9080|v2|reviews.default.svc.cluster.local}
    hint: The v2 subset already exists. In `routes.yaml`, find the word that picks the cluster.
    solution:
      text: |
        Change the destination's `subset` to `v2`. The listener stays. The route now names another
        cluster, which has other endpoints.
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
                    subset: v2
        - *service
