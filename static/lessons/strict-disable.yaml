version: 1
title: STRICT against DISABLE
notes: One resource says what a server accepts, another what a client sends. Nothing makes them agree.
from: default/client
files:
  - name: security.yaml
    text: |
      apiVersion: security.istio.io/v1
      kind: PeerAuthentication
      metadata:
        name: default
      spec:
        mtls:
          mode: STRICT
  - &apps
    name: apps.yaml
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
        - name: http-metrics
          port: 90
          targetPort: 9090
      ---
      apiVersion: v1
      kind: Pod
      metadata:
        name: reviews
        labels:
          app: reviews
      spec:
        containers:
        - name: app
          ports:
          - containerPort: 9080
          - containerPort: 9090
      ---
      apiVersion: v1
      kind: Pod
      metadata:
        name: client
        labels:
          app: client
      spec:
        containers:
        - name: app
      ---
      apiVersion: v1
      kind: Pod
      metadata:
        name: monitor
        labels:
          sidecar.istio.io/inject: "false"
      spec:
        containers:
        - name: app
steps:
  - title: The server's end
    text: |
      A PeerAuthentication says what a **server's** sidecar accepts. This one makes the whole
      namespace STRICT: mutual TLS (mTLS), in which both ends show a certificate, or nothing.

      The app in `client` knows nothing of certificates, and calls plain `http://`. What happens?
    point: {line: 7}
    predict:
      request: &call
        url: http://reviews:9080/
      choices:
        - text: A 200
          expect: {status: 200}
        - text: A 403, since it has no certificate
          expect: {status: 403}
        - text: A 503, since it sent plaintext
          expect: {status: 503}
    solution:
      text: |
        The app's plaintext never leaves its pod. Its sidecar knows that `reviews` has one too, and
        starts mTLS by itself. This is **automatic mTLS**, and it needs no YAML.

  - title: The client's end
    text: |
      A DestinationRule says what a **client's** sidecar sends. Someone copied this one from a blog
      for its load balancer, and its `tls` came along.

      Now the server says STRICT and the client DISABLE. Which wins?
    files:
      - name: security.yaml
        text: |
          apiVersion: security.istio.io/v1
          kind: PeerAuthentication
          metadata:
            name: default
          spec:
            mtls:
              mode: STRICT
          ---
          apiVersion: networking.istio.io/v1
          kind: DestinationRule
          metadata:
            name: reviews
          spec:
            host: reviews
            trafficPolicy:
              loadBalancer:
                simple: ROUND_ROBIN
              tls:
                mode: DISABLE
      - *apps
    point: {line: 19}
    predict:
      request: *call
      choices:
        - text: "STRICT: a 200, over mTLS"
          expect: {status: 200}
        - text: "Neither: a 503, and the connection is closed (UC)"
          expect: {status: 503, flags: UC}
        - text: "Neither: a 503, and the TLS handshake fails (UF)"
          expect: {status: 503, flags: "URX,UF"}
    solution:
      text: |
        Each end obeys its own resource, and there is no negotiation. A written `tls` turns automatic
        mTLS off, so the client sends plaintext. No handshake fails, because none begins: the server
        just hangs up.

  - title: Read both ends
    text: |
      The client logs only **UC**, as it would for an app that crashed. The reason is in the server's
      log: `filter_chain_not_found`. STRICT removed the filter chain that took plaintext.

      In the trace, find the server's **mTLS** stage. It has a row for each end, and each row leads
      to the line that decided it.
    send:
      - url: http://reviews:9080/
        expect: {status: 503, flags: UC}

  - title: Make them agree
    text: |
      Let `client` reach `reviews` again.

      The pod `monitor` has no sidecar, and so can send only plaintext. It must stay locked out.
    task:
      - &client-gets-in
        url: http://reviews:9080/
        expect: {status: 200}
      - &monitor-stays-out
        url: http://reviews:9080/
        from: default/monitor
        expect: {status: 0}
    hint: Loosening the server would let `monitor` in. What did the client send before the rule came?
    solution:
      text: Delete the rule's `tls`. `ISTIO_MUTUAL` also works, until a server has no sidecar.
      files:
        - name: security.yaml
          text: |
            apiVersion: security.istio.io/v1
            kind: PeerAuthentication
            metadata:
              name: default
            spec:
              mtls:
                mode: STRICT
            ---
            apiVersion: networking.istio.io/v1
            kind: DestinationRule
            metadata:
              name: reviews
            spec:
              host: reviews
              trafficPolicy:
                loadBalancer:
                  simple: ROUND_ROBIN
        - *apps

  - title: One door for plaintext
    text: |
      `monitor` does need the metrics at `reviews:90`. Open that port alone to plaintext, and keep
      9080 STRICT.

      A second PeerAuthentication has been started for you, but it does not work yet. The Service
      is in `apps.yaml`.
    files:
      - name: security.yaml
        text: |
          apiVersion: security.istio.io/v1
          kind: PeerAuthentication
          metadata:
            name: default
          spec:
            mtls:
              mode: STRICT
          ---
          apiVersion: security.istio.io/v1
          kind: PeerAuthentication
          metadata:
            name: reviews-metrics
          spec:
            selector:
              matchLabels:
                app: reviews
            portLevelMtls:
              "90":
                mode: PERMISSIVE
      - *apps
    task:
      - url: http://reviews:90/metrics
        from: default/monitor
        expect: {status: 200}
      - *monitor-stays-out
      - *client-gets-in
    hint: The server's sidecar never sees the Service's port. Which port does the connection arrive on?
    solution:
      text: |
        `portLevelMtls` names the **pod's** port, the Service's `targetPort`. The narrowest mode that
        is set wins: port, then workload, then namespace, then mesh.
      files:
        - name: security.yaml
          text: |
            apiVersion: security.istio.io/v1
            kind: PeerAuthentication
            metadata:
              name: default
            spec:
              mtls:
                mode: STRICT
            ---
            apiVersion: security.istio.io/v1
            kind: PeerAuthentication
            metadata:
              name: reviews-metrics
            spec:
              selector:
                matchLabels:
                  app: reviews
              portLevelMtls:
                "9090":
                  mode: PERMISSIVE
        - *apps
