version: 1
title: Why does my rule work at the gateway, but not between pods?
notes: >-
  Once a VirtualService has `gateways`, sidecars follow it only if the list has `mesh`. Rules run
  in the caller's proxy, so a pod without a sidecar follows none, and a gateway's route never goes
  through a second VirtualService. The request is shown for every caller: add `mesh`, and the
  client gets the rule too.
files:
  - name: mesh.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: Gateway
      metadata:
        name: public
      spec:
        selector: {istio: ingressgateway}
        servers:
        - port: {number: 80, name: http, protocol: HTTP}
          hosts: ["*"]
      ---
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: reviews
      spec:
        hosts: [reviews.default.svc.cluster.local]
        gateways: [public]
        http:
        - name: only-v2
          route: [{destination: {host: reviews, subset: v2}}]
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
  - name: pods.yaml
    text: |
      apiVersion: v1
      kind: Pod
      metadata:
        name: reviews-v1
        labels: {app: reviews, version: v1}
      spec:
        containers: [{name: app, image: app}]
      ---
      apiVersion: v1
      kind: Pod
      metadata:
        name: reviews-v2
        labels: {app: reviews, version: v2}
      spec:
        containers: [{name: app, image: app}]
      ---
      apiVersion: v1
      kind: Service
      metadata:
        name: reviews
      spec:
        selector: {app: reviews}
        ports:
        - {name: http, port: 80}
      ---
      apiVersion: v1
      kind: Pod
      metadata:
        name: client
        labels: {app: client}
      spec:
        containers: [{name: app, image: app}]
      ---
      apiVersion: v1
      kind: Pod
      metadata:
        name: legacy
        labels: {app: legacy, sidecar.istio.io/inject: "false"}
      spec:
        containers: [{name: app, image: app}]
from: default/client
view: {compare: true}
requests:
  - url: http://reviews.default.svc.cluster.local/
    from: istio-system/istio-ingressgateway
    expect: {route: only-v2}
  - url: http://reviews.default.svc.cluster.local/
    expect: {route: default}
