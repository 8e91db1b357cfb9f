# One node, with its store and warehouse on a volume. First give it users:
#   htpasswd -cB users.htpasswd root && kubectl create secret generic inari-users --from-file=users.htpasswd
apiVersion: v1
kind: ConfigMap
metadata: {name: inari}
data:
  inari.yaml: |
    bind: 0.0.0.0
    data: /var/lib/inari
    auth: {htpasswd: /etc/inari-users/users.htpasswd, admins: [root]}
    log: {format: json}
---
apiVersion: v1
kind: Service
metadata: {name: inari}
spec:
  selector: {app: inari}
  ports:
    - {name: hive, port: 10009}
    - {name: http, port: 10099}
    - {name: grpc, port: 10020}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: inari}
spec:
  serviceName: inari
  replicas: 1 # more need ZooKeeper, PostgreSQL and a shared warehouse: see docs/cluster.md
  selector: {matchLabels: {app: inari}}
  template:
    metadata:
      labels: {app: inari}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "10099"}
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, fsGroup: 10009, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: inari
          image: inari:latest # built from the Dockerfile, and pushed to your registry
          args: [serve, --config, /etc/inari/inari.yaml]
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          resources: {requests: {cpu: "2", memory: 8Gi}, limits: {memory: 8Gi}}
          startupProbe: {httpGet: {path: /livez, port: 10099}, periodSeconds: 1, failureThreshold: 120}
          livenessProbe: {httpGet: {path: /livez, port: 10099}, timeoutSeconds: 5}
          readinessProbe: {httpGet: {path: /readyz, port: 10099}, periodSeconds: 2}
          volumeMounts:
            - {name: data, mountPath: /var/lib/inari}
            - {name: settings, mountPath: /etc/inari}
            - {name: users, mountPath: /etc/inari-users}
      volumes:
        - {name: settings, configMap: {name: inari}}
        - {name: users, secret: {secretName: inari-users}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 100Gi}}}
