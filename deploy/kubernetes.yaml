# Three stateless replicas that share one Redis. Set the image and the store before applying it.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: mulgame
spec:
  replicas: 3
  selector:
    matchLabels:
      app.kubernetes.io/name: mulgame
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  template:
    metadata:
      labels:
        app.kubernetes.io/name: mulgame
    spec:
      # Longer than --drain-delay and --drain-timeout, and 4 s for the store and the traces.
      terminationGracePeriodSeconds: 30
      # A Service named mulgame would otherwise inject MULGAME_* variables of its own.
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: mulgame
          image: mulgame:0.1.0
          args:
            - serve
            - --listen=0.0.0.0:50051
            - --metrics-listen=0.0.0.0:9090
            - --store=redis://redis:6379
            - --workers=2
            - --cache-size=256MiB
            - --max-buffered=512MiB
            - --max-working-memory=512MiB
            # A client looks for new replicas only when a connection ends.
            - --max-connection-age=5m
            - --drain-delay=5s
            - --drain-timeout=15s
            - --log-format=json
          env:
            - name: MULGAME_STORE_PASSWORD
              valueFrom:
                secretKeyRef:
                  name: mulgame-store
                  key: password
                  optional: true
          ports:
            - name: grpc
              containerPort: 50051
            - name: metrics
              containerPort: 9090
          readinessProbe:
            grpc:
              port: 50051
            periodSeconds: 2
            failureThreshold: 2
          livenessProbe:
            grpc:
              port: 50051
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 3
          # The memory is --cache-size + --max-buffered + --max-working-memory + 150 MiB.
          resources:
            requests:
              cpu: "2"
              memory: 1430Mi
            limits:
              memory: 1430Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
---
apiVersion: v1
kind: Service
metadata:
  name: mulgame
spec:
  # Headless, so that a gRPC client or proxy sees every replica. A cluster IP would pin all the
  # calls of a connection to one.
  clusterIP: None
  selector:
    app.kubernetes.io/name: mulgame
  ports:
    - name: grpc
      port: 50051
      appProtocol: kubernetes.io/h2c
