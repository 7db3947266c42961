version: 1
title: Gateways without mesh
notes: Why a rule that works at the gateway does nothing from pod to pod.
panels: [editor, chain, request]
from: default/client
files:
  - name: routes.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: reviews
      spec:
        hosts:
        - reviews.example.com
        - reviews
        gateways:
        - public
        http:
        - name: stable
          route:
          - destination:
              host: reviews
              subset: v1
  - &service
    name: service.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: Gateway
      metadata:
        name: public
      spec:
        selector:
          istio: ingressgateway
        servers:
        - port: {number: 80, name: http, protocol: HTTP}
          hosts:
          - reviews.example.com
      ---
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
  - title: It works from outside
    text: |
      Version 2 of `reviews` is running, but is not ready for users. The VirtualService sends every
      request to **v1**, under both the public name and the Service's own.

      We sent 20 requests from outside, through the gateway. All went to v1.
    send:
      - &outside
        url: http://reviews.example.com/
        from: istio-system/istio-ingressgateway
        count: 20
        expect: &pinned
          statuses: {200: 20}
          clusters: {outbound|9080|v1|reviews.default.svc.cluster.local: 20}
    point: {node: 1 stable}

  - title: And from a pod?
    text: |
      Now the pod `client` calls `http://reviews:9080/` from inside the cluster. That name is in the
      VirtualService's `hosts` too.

      Where do its 20 requests go?
    predict:
      request: &inside {url: "http://reviews:9080/", count: 20}
      choices:
        - text: All to v1
          expect: *pinned
        - text: To v1 and v2 alike
          expect: {clusters: {outbound|9080||reviews.default.svc.cluster.local: 20}}
        - text: Nowhere; each gets a 404
          expect: {statuses: {404: 20}}
    solution:
      text: |
        A call between pods never passes the gateway. The **caller's sidecar** routes it, and that
        proxy was not given the rule. It uses Istio's default route, to all of the Service's pods.

  - title: Who gets a rule
    text: |
      `gateways` lists the proxies that get a VirtualService. The reserved word `mesh` stands for all
      sidecars, and is the default.

      Writing a list **replaces** that default. Nothing fails, so it is easy to miss: the rule is
      simply "not sent to Envoy" here.
    send: [*inside]
    point: {line: 10}

  - title: Cover both ways in
    text: |
      Keep every request away from v2, whether it comes from a pod or from outside.
    send: [*inside]
    task:
      - {url: "http://reviews:9080/", count: 20, expect: *pinned}
      - *outside
    hint: Removing `gateways` would repair the pods and break the gateway. The list can have two entries.
    solution:
      text: |
        Add `mesh` to `gateways`. Sidecars also need the name that pods call in `hosts`, which was
        there already.
      files:
        - name: routes.yaml
          text: |
            apiVersion: networking.istio.io/v1
            kind: VirtualService
            metadata:
              name: reviews
            spec:
              hosts:
              - reviews.example.com
              - reviews
              gateways:
              - public
              - mesh
              http:
              - name: stable
                route:
                - destination:
                    host: reviews
                    subset: v1
        - *service
