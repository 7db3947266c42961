version: 1
title: Why do I get 503 UH while my pods are healthy?
notes: >-
  A subset holds the ready pods that have all of its labels. The pod is healthy, but is labelled
  `version: "2"`, and the subset asks for `v2`. So the cluster exists, and is empty. The verdict
  compares each pod with the subset.
files:
  - name: mesh.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: reviews
      spec:
        hosts: [reviews]
        http:
        - name: all
          route: [{destination: {host: reviews, subset: v2}}]
      ---
      apiVersion: networking.istio.io/v1
      kind: DestinationRule
      metadata:
        name: reviews
      spec:
        host: reviews
        subsets:
        - {name: v2, labels: {version: v2}}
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
        name: reviews-new
        labels: {app: reviews, version: "2"}
      spec:
        containers: [{name: app, image: app}]
requests:
  - url: http://reviews/
    expect: {status: 503, flags: UH}
