apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata: {name: reviews}
spec:
  host: reviews
  subsets:
    - {name: v1, labels: {version: v1}}
    - {name: v2, labels: {version: v2}}
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: {name: reviews}
spec:
  hosts: [reviews]
  http:
    - name: jason
      match: [{headers: {end-user: {exact: jason}}}]
      route: [{destination: {host: reviews, subset: v2}}]
    - name: rewritten
      # Too large for Envoy without Istio's runtime flags.
      match: [{uri: {regex: "/old/[a-z0-9]{1,128}"}}]
      rewrite: {uri: /new}
      route: [{destination: {host: reviews, subset: v2}}]
    - name: typo
      match: [{uri: {prefix: /typo}}]
      route: [{destination: {host: reviews, subset: v3}}]
    - name: fault
      match: [{uri: {prefix: /fault}}]
      fault: {abort: {httpStatus: 418, percentage: {value: 100}}}
      route: [{destination: {host: reviews, subset: v1}}]
    - name: moved
      match: [{uri: {exact: /moved}}]
      redirect: {uri: /}
    - name: default
      route: [{destination: {host: reviews, subset: v1}}]
