version: 1
title: Why does a port's name switch my HTTP rules off?
notes: >-
  Istio takes a port's protocol from `appProtocol`, else from the start of its name, and else
  detects it on each connection. A port named `tcp-web` gets a TCP proxy, which never reads a
  request. **What applied** gives each port's protocol and what decided it.
files:
  - name: mesh.yaml
    text: |
      apiVersion: v1
      kind: Service
      metadata:
        name: web
      spec:
        selector: {app: web}
        ports:
        - {name: tcp-web, port: 8080}
        - {name: tcp-admin, port: 8081, appProtocol: http}
        - {name: web, port: 8082}
      ---
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: web
      spec:
        hosts: [web]
        http:
        - name: teapot
          directResponse: {status: 418}
view: {tab: applied}
requests:
  - url: http://web:8081/
    expect: {status: 418}
  - url: http://web:8082/
    expect: {status: 418}
  - url: http://web:8080/
    expect: {status: 200}
