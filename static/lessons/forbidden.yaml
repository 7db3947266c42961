version: 1
title: Who gave that 403?
notes: The server's sidecar decides, DENY before ALLOW, and one ALLOW policy shuts out everyone else.
panels: [editor, chain, request]
from: default/web
files:
  - name: policies.yaml
    text: |
      apiVersion: security.istio.io/v1
      kind: AuthorizationPolicy
      metadata:
        name: readers
      spec:
        selector:
          matchLabels:
            app: ratings
        action: ALLOW
        rules:
        - from:
          - source:
              principals: [cluster.local/ns/default/sa/web]
          to:
          - operation:
              methods: [GET]
  - &cluster
    name: cluster.yaml
    text: |
      apiVersion: v1
      kind: Service
      metadata:
        name: ratings
      spec:
        selector:
          app: ratings
        ports:
        - name: http
          port: 9080
      ---
      apiVersion: v1
      kind: Pod
      metadata:
        name: ratings
        labels:
          app: ratings
      spec:
        serviceAccountName: ratings
        containers:
        - name: app
          image: ratings
      ---
      apiVersion: v1
      kind: Pod
      metadata:
        name: web
        labels:
          app: web
      spec:
        serviceAccountName: web
        containers:
        - name: app
          image: web
      ---
      apiVersion: v1
      kind: Pod
      metadata:
        name: batch
        labels:
          app: batch
      spec:
        serviceAccountName: batch
        containers:
        - name: app
          image: batch
      ---
      apiVersion: v1
      kind: Pod
      metadata:
        name: legacy
        labels:
          app: legacy
          sidecar.istio.io/inject: "false"
      spec:
        serviceAccountName: legacy
        containers:
        - name: app
          image: legacy
steps:
  - title: One policy, one rule
    text: |
      This AuthorizationPolicy is for the pods labelled `app: ratings`. Its one rule allows `GET` from the
      service account `web`.

      We called from `web`. Above the chain, pick the second proxy: the **server's** sidecar reads the caller's identity from
      its certificate, and tries the rule.
    send:
      - url: &ratings http://ratings:9080/ratings
        expect: {status: 200}
    point: {line: 13}

  - title: Nobody said no
    text: |
      Now `batch` sends the same request. No policy mentions `batch`, and there is no DENY. What does it get?
    predict:
      request: {url: *ratings, from: default/batch}
      choices:
        - text: A 200, since nothing denies it
          expect: {status: 200}
        - text: A 403 from its own sidecar
          expect: {status: 403, attempts: 0}
        - text: A 403 from the sidecar of ratings
          expect: {status: 403, details: via_upstream}
    solution:
      text: |
        Once a pod has one ALLOW policy, **whatever matches no rule is denied**. The client's sidecar only passes
        the 403 on, and logs `via_upstream` as if the app had sent it. The reason is in the server's log:
        `matched_policy[none]`.

  - title: DENY goes first
    text: |
      We added a DENY policy for the whole namespace, below the first.

      `web` asks for `/admin/users` with `GET`, which the first policy allows. What does it get?
    files: &both
      - name: policies.yaml
        text: |
          apiVersion: security.istio.io/v1
          kind: AuthorizationPolicy
          metadata:
            name: readers
          spec:
            selector:
              matchLabels:
                app: ratings
            action: ALLOW
            rules:
            - from:
              - source:
                  principals: [cluster.local/ns/default/sa/web]
              to:
              - operation:
                  methods: [GET]
          ---
          apiVersion: security.istio.io/v1
          kind: AuthorizationPolicy
          metadata:
            name: no-admin
          spec:
            action: DENY
            rules:
            - to:
              - operation:
                  paths: [/admin*]
      - *cluster
    point: {line: 23}
    predict:
      request: {url: "http://ratings:9080/admin/users"}
      choices:
        - text: A 200, since the ALLOW policy is written first
          expect: {status: 200}
        - text: A 403
          expect: {status: 403}
    solution:
      text: |
        Order in the file means nothing. Envoy tries every DENY rule first, and no ALLOW can undo a match. This time
        the server's log names the rule: `ns[default]-policy[no-admin]-rule[0]`.

  - title: A caller without a name
    text: |
      `legacy` has no sidecar, so it calls in plain text. Open the ALLOW step: its identity is **missing**.

      Identities come from mutual TLS alone. No entry of `principals` or `namespaces` can let this pod in, whatever
      its service account.
    send:
      - url: *ratings
        from: default/legacy
        expect: {status: 403}
    point: {line: 13}

  - title: Let the batch job write
    text: |
      Let `batch` send `POST` to `/ratings`, and nothing else.

      `web` must go on reading, and must not be able to write.
    files: *both
    task:
      - {url: *ratings, method: POST, from: default/batch, expect: {status: 200}}
      - {url: *ratings, from: default/batch, expect: {status: 403}}
      - {url: "http://ratings:9080/users", method: POST, from: default/batch, expect: {status: 403}}
      - {url: *ratings, expect: {status: 200}}
      - {url: *ratings, method: POST, expect: {status: 403}}
    hint: Within a rule, any of its callers may do any of its operations. So `batch` needs a rule of its own.
    solution:
      text: A second rule. In each, `from` and `to` must both hold, and one rule is enough.
      files:
        - name: policies.yaml
          text: |
            apiVersion: security.istio.io/v1
            kind: AuthorizationPolicy
            metadata:
              name: readers
            spec:
              selector:
                matchLabels:
                  app: ratings
              action: ALLOW
              rules:
              - from:
                - source:
                    principals: [cluster.local/ns/default/sa/web]
                to:
                - operation:
                    methods: [GET]
              - from:
                - source:
                    principals: [cluster.local/ns/default/sa/batch]
                to:
                - operation:
                    methods: [POST]
                    paths: [/ratings]
            ---
            apiVersion: security.istio.io/v1
            kind: AuthorizationPolicy
            metadata:
              name: no-admin
            spec:
              action: DENY
              rules:
              - to:
                - operation:
                    paths: [/admin*]
        - *cluster
