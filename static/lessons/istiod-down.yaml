version: 1
title: When istiod is down
notes: Proxies carry on with what they have, and learn nothing new.
panels: [editor, chain, config, request]
files:
  - &no-retries
    name: routes.yaml
    text: |
      apiVersion: networking.istio.io/v1
      kind: VirtualService
      metadata:
        name: reviews
      spec:
        hosts:
        - reviews
        http:
        - route:
          - destination: {host: reviews}
          retries:
            attempts: 0
  - &pods
    name: pods.yaml
    text: |
      apiVersion: v1
      kind: Service
      metadata:
        name: reviews
      spec:
        selector: {app: reviews}
        ports:
        - {name: http, port: 9080}
      ---
      apiVersion: v1
      kind: Pod
      metadata:
        name: reviews-a
        labels: {app: reviews}
      spec:
        containers:
        - {name: app, image: example/reviews}
      ---
      apiVersion: v1
      kind: Pod
      metadata:
        name: reviews-b
        labels: {app: reviews}
      spec:
        containers:
        - {name: app, image: example/reviews}
      ---
      apiVersion: v1
      kind: Pod
      metadata:
        name: client
        labels: {app: client}
      spec:
        containers:
        - {name: app, image: example/client}
steps:
  - title: The control plane stops
    text: |
      The client calls two `reviews` pods, a thousand times a second. After 200 ms istiod crashes,
      and every proxy loses its connection to it.

      What do the requests get?
    rollout:
      until: 1s
      steps:
        - {at: 200ms, istiod: down}
    predict:
      request: {url: "http://reviews:9080/"}
      choices:
        - text: A 200, every one
          expect: {statuses: [200]}
        - text: A 503, from then on
          expect: {statuses: [200, 503]}
    solution:
      text: |
        No request passes through istiod. Each proxy has its whole configuration in memory, and
        keeps it. That lasts until its certificate expires, by default within a day, which xdslab
        does not simulate.

  - title: A new pod
    text: |
      While istiod is down, you add a third pod. So that you can tell it apart, its app answers 202.
      Does it get its share?
    files:
      - name: new-pod.yaml
        text: |
          apiVersion: v1
          kind: Pod
          metadata:
            name: reviews-c
            labels: {app: reviews}
          spec:
            containers:
            - {name: app, image: example/reviews}
      - *no-retries
      - *pods
    upstreams: {default/reviews-c: "status:202"}
    rollout:
      until: 1s
      steps:
        - {at: 200ms, istiod: down}
        - {at: 400ms, apply: [new-pod.yaml]}
    predict:
      request: {url: "http://reviews:9080/"}
      choices:
        - text: Yes, some requests get a 202
          expect: {statuses: [200, 202]}
        - text: No, all still get a 200
          expect: {statuses: [200]}
        - text: Its share fails with a 503
          expect: {statuses: [200, 503]}
    solution:
      text: |
        Its sidecar gets no configuration, and the client is never told of it: endpoints come from
        istiod, not from Kubernetes. In a cluster, istiod also injects the sidecar, so the pod may
        not even be created.

  - title: istiod returns
    text: |
      Here istiod comes back at 800 ms. The proxies connect again and get all that they missed, and
      only then do the 202s begin.

      Move into the outage and read `proxy-status`: it asks istiod, so it has nothing to say of any
      proxy.
    show: rollout
    rollout:
      until: 2s
      steps:
        - {at: 200ms, istiod: down}
        - {at: 400ms, apply: [new-pod.yaml]}
        - {at: 800ms, istiod: up}
    send:
      - {url: "http://reviews:9080/", expect: {statuses: [200, 202]}}

  - title: A pod dies
    text: |
      istiod is down again, and now `reviews-b` dies. Kubernetes notices, and takes it out of the
      Service. This route has its retries switched off. What do the requests get?
    files:
      - *no-retries
      - *pods
    upstreams: {}
    rollout:
      until: 1s
      steps:
        - {at: 200ms, istiod: down}
        - {at: 400ms, pod: default/reviews-b, alive: false}
    predict:
      request: {url: "http://reviews:9080/"}
      choices:
        - text: A 200, all from reviews-a
          expect: {statuses: [200]}
        - text: About half get a 503
          expect: {statuses: [200, 503]}
    solution:
      text: |
        Only istiod could take the endpoint away. The client's proxy still lists the dead pod, and
        goes on sending it requests: 503 with the flag UF, could not connect.

  - title: Ride it out
    text: |
      You cannot apply anything during the outage, so prepare for it. Change the route so that no
      request fails when the pod dies.
    show: rollout
    rollout:
      until: 1s
      steps:
        - {at: 200ms, istiod: down}
        - {at: 400ms, pod: default/reviews-b, alive: false}
    send:
      - {url: "http://reviews:9080/", expect: {statuses: [200, 503]}}
    task:
      - {url: "http://reviews:9080/", expect: {statuses: [200]}}
      - {url: "http://reviews:9080/", expect: {status: 200, cluster: "outbound|9080||reviews.default.svc.cluster.local"}}
    hint: The proxy can try the other pod without being told to by istiod.
    solution:
      text: |
        Remove `attempts: 0`. By default Istio retries a failed connection twice, on another
        endpoint. The dead pod is still tried, which costs time; `outlierDetection` in a
        DestinationRule would make the proxy shun it.
      files:
        - name: routes.yaml
          text: |
            apiVersion: networking.istio.io/v1
            kind: VirtualService
            metadata:
              name: reviews
            spec:
              hosts:
              - reviews
              http:
              - route:
                - destination: {host: reviews}
        - *pods
