version: 1
title: What does my short host name mean?
notes: >-
  A name without a dot is completed with the namespace of the rule, not that of the Service or the
  caller. A name with a dot is left as written, so `reviews.shop` is no Service, although DNS
  would find it. Only the full name works from anywhere. Point at a host in the editor, or read
  **What applied**.
files:
  - name: mesh.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: short
      spec:
        hosts: [reviews]
        http: [{name: short, directResponse: {status: 418}}]
      ---
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: dotted
      spec:
        hosts: [reviews.shop]
        http: [{name: dotted, directResponse: {status: 418}}]
  - name: cluster.yaml
    text: |
      apiVersion: v1
      kind: Service
      metadata:
        name: reviews
        namespace: shop
      spec:
        selector: {app: reviews}
        ports:
        - {name: http, port: 9080}
view: {tab: applied}
requests:
  - url: http://reviews.shop:9080/
    expect: {status: 200, route: default}
