version: 1
title: Why does my regex not work?
notes: >-
  A regex must match the whole value, so `Firefox` misses `Mozilla Firefox`, and `.*Firefox.*`
  does not. The syntax is RE2, which has no lookahead: a cluster refuses the second
  VirtualService, and its line says why. To say "all but", use `withoutHeaders`, or put the
  exception in an earlier rule.
files:
  - name: mesh.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: web
      spec:
        hosts: [web]
        http:
        - name: bare
          match: [{headers: {user-agent: {regex: Firefox}}}]
          route: [{destination: {host: web}}]
        - name: whole
          match: [{headers: {user-agent: {regex: ".*Firefox.*"}}}]
          route: [{destination: {host: web}}]
        - name: not-bots
          match: [{withoutHeaders: {user-agent: {regex: ".*bot.*"}}}]
          route: [{destination: {host: web}}]
      ---
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: lookahead
      spec:
        hosts: [api]
        http:
        - name: not-admin
          match: [{uri: {regex: "/(?!admin).*"}}]
          route: [{destination: {host: api}}]
requests:
  - url: http://web/
    headers: {user-agent: curl}
    expect: {route: not-bots}
  - url: http://web/
    headers: {user-agent: Mozilla Firefox}
    expect: {route: whole}
