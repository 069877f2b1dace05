output "image_repository" {
  value = local.image
}

output "outbound_address" {
  value = google_compute_address.outbound.address
}

output "helm_values" {
  value = yamlencode({
    image          = { repository = local.image }
    serviceAccount = local.accounts["worker"]
    dagster        = { serviceAccount = local.accounts["dagster"] }
    runs           = { logBucket = google_storage_bucket.logs.name }
    home           = { storageClass = local.storage_class, size = "1Ti" }
    settings = {
      SECRET_PROVIDER       = "gcp"
      SECRET_GCP_PROJECT_ID = var.project_id
      SECRET_NAMESPACE      = var.name
    }
  })
}

output "storage_class" {
  description = "For kubectl apply. GKE's own Filestore classes use the network named default."
  value = yamlencode({
    apiVersion           = "storage.k8s.io/v1"
    kind                 = "StorageClass"
    metadata             = { name = local.storage_class }
    provisioner          = "filestore.csi.storage.gke.io"
    volumeBindingMode    = "WaitForFirstConsumer"
    allowVolumeExpansion = true
    parameters           = { tier = "standard", network = google_compute_network.main.name }
  })
}

locals {
  image         = "${var.region}-docker.pkg.dev/${var.project_id}/${var.name}/decisionbox"
  storage_class = "${var.name}-files"
  accounts = {
    for part, account in google_service_account.pods :
    part => { annotations = { "iam.gke.io/gcp-service-account" = account.email } }
  }
}
