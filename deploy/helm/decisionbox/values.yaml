# docs/deployment.md says how to install.

image:
  # Required. Build deploy/Dockerfile, and push it to a registry of yours.
  repository: ""
  # The chart's appVersion, if empty.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# Required: the name of a Secret of yours. Each of its keys is a setting of the API, the code server
# and the Jobs. It needs SECRET_ENCRYPTION_KEY, POSTGRES_PASSWORD, and what `mongodb` and `qdrant` name.
secretName: ""

# Any variable of docs/configuration.md that is not secret, for the same three.
settings:
  AUTH_ENABLED: true

# Of the API, the code server and the Jobs, which reach the warehouses and the secret store.
serviceAccount:
  annotations: {}

# Uploaded files, shared by the API, the code server and the Jobs. Uninstalling keeps it.
home:
  # With ReadWriteOnce, all of them are kept on one node.
  accessMode: ReadWriteMany
  storageClass: ""
  size: 20Gi
  existingClaim: ""

# One Job for each run.
runs:
  maxConcurrent: 4
  timeoutHours: 25
  # How long a Job may wait for a node and the image.
  startTimeoutSeconds: 600
  keepFinishedSeconds: 3600
  resources:
    requests: {cpu: "1", memory: 2Gi}
    limits: {cpu: "2", memory: 4Gi}
  nodeSelector: {}
  tolerations: []
  # Keeps what runs print in this GCS bucket, for Dagster's UI.
  logBucket: ""

api:
  replicas: 1
  port: 8080
  resources:
    requests: {cpu: 250m, memory: 1Gi}
    limits: {memory: 3Gi}
  ingress:
    enabled: false
    host: ""
    className: ""
    annotations: {}
    tlsSecretName: ""

dashboard:
  port: 3000
  # A Secret with the key secrets.toml, for Streamlit's OIDC login.
  loginSecretName: ""
  resources:
    requests: {cpu: 250m, memory: 512Mi}
    limits: {memory: 3Gi}
  ingress:
    enabled: false
    host: ""
    className: ""
    annotations: {}
    tlsSecretName: ""

code:
  port: 4000
  resources:
    requests: {cpu: 250m, memory: 1Gi}
    limits: {memory: 3Gi}

# The daemon and the webserver. The UI has no sign-in, so the chart gives it no ingress.
dagster:
  port: 3001
  serviceAccount:
    annotations: {}
  # Of each.
  resources:
    requests: {cpu: 250m, memory: 512Mi}
    limits: {memory: 1Gi}
  # Merged over the chart's dagster.yaml.
  instance: {}

mongodb:
  # The Secret needs MONGODB_PASSWORD, of letters and digits. If false, it needs MONGODB_URI.
  bundled: true
  image: mongo:8.0
  storageClass: ""
  size: 20Gi
  resources:
    requests: {cpu: 250m, memory: 1Gi}
    limits: {memory: 2Gi}

qdrant:
  # The Secret needs QDRANT_API_KEY. If false, set settings.QDRANT_URL, or vectors are searched in memory.
  bundled: true
  image: qdrant/qdrant:v1.20.2-unprivileged
  storageClass: ""
  size: 5Gi
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 1Gi}

# Dagster's storage.
postgres:
  bundled: true
  # If it is not bundled.
  host: ""
  port: 5432
  database: dagster
  user: dagster
  # Such as {sslmode: require}.
  params: {}
  image: postgres:17
  storageClass: ""
  size: 10Gi
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 1Gi}

networkPolicy:
  # Each part accepts only the parts that use it. Traffic out is not limited.
  enabled: true
  # Who else may reach the API when it has no ingress, as NetworkPolicy peers.
  apiClients: []
