version: 1
title: Why does the gateway refuse connections?
notes: >-
  A gateway listens only on the ports that a Gateway opens on its pod. This Gateway's `selector`
  asks for `istio: ingressgateway`, and the pod has `istio: ingress`, so nothing listens behind
  the Service's port 80. Change the selector, and the chain shows port 80 leading to a listener on
  8080.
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
          hosts: [shop.example.com]
      ---
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: shop
      spec:
        hosts: [shop.example.com]
        gateways: [public]
        http:
        - name: web
          route: [{destination: {host: web}}]
  - name: cluster.yaml
    text: |
      apiVersion: v1
      kind: Service
      metadata:
        name: ingress
        namespace: istio-ingress
      spec:
        selector: {istio: ingress}
        ports:
        - {name: http, port: 80, targetPort: 8080}
      ---
      apiVersion: v1
      kind: Pod
      metadata:
        name: ingress
        namespace: istio-ingress
        labels: {istio: ingress}
      spec:
        containers: [{name: istio-proxy, image: istio-proxy}]
      ---
      apiVersion: v1
      kind: Service
      metadata:
        name: web
      spec:
        selector: {app: web}
        ports:
        - {name: http, port: 80}
      ---
      apiVersion: v1
      kind: Pod
      metadata:
        name: web
        labels: {app: web}
      spec:
        containers: [{name: app, image: app}]
from: istio-ingress/ingress
view: {tab: applied}
requests:
  - url: http://shop.example.com/
    expect: {status: 0}
